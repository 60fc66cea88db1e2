"""A loopback stand-in for GitHub's REST API, fed from a real git repository and as strict as GitHub is known to be.

It shares no code with ecreview: diffs, hunks and hashes are git's own. Below it are the other things that GitHub does
with ecreview's output: committing a suggestion, and reading a job's log.
"""

import base64
import contextlib
import json
import math
import re
import subprocess
import threading
import time
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

REPOSITORY = "example/easyconfigs"
WORKFLOW_TOKEN, USER_TOKEN, READ_ONLY_TOKEN = "workflow-secret", "user-secret", "fork-secret"
LOGINS = {WORKFLOW_TOKEN: "github-actions[bot]", USER_TOKEN: "maintainer", READ_ONLY_TOKEN: "github-actions[bot]"}
LONGEST_BODY = 65_536
MOST_COMMENTS = 32
_STATUS = {"A": "added", "D": "removed", "M": "modified", "R": "renamed", "T": "changed", "C": "copied"}


class Answer(Exception):
    def __init__(self, status, body=None, headers=None):
        self.status, self.body, self.headers = status, body, headers or {}


class Fault(NamedTuple):
    method: str
    pattern: str
    action: object
    """An `Answer`; a function to call first; `Late`; or "drop", "land and drop" or "land and hang"."""


class Late(NamedTuple):
    """The request fails, and is carried out all the same once so many others have been answered."""

    requests: int
    answer: object = Answer(502, {"message": "Server Error"})
    """Or "drop"."""


class Pull:
    def __init__(self, base, head, description=None, state="open"):
        """`state` may also be `closed` or `merged`."""
        self.base, self.head, self.description, self.state = base, head, description, state
        self.labels = []
        self.reviews, self.comments = [], []


def _invalid(reason):
    return Answer(422, {"message": "Unprocessable Entity", "errors": [reason]})


TOO_QUICKLY = Answer(
    422,
    {
        "message": "Validation Failed",
        "errors": [{"resource": "PullRequestReview", "code": "custom", "message": "was submitted too quickly"}],
    },
)


class StrictGitHub:
    """Use it in a `with` block. `pulls` maps numbers to `Pull`s, whose `base` and `head` are any names of commits."""

    def __init__(self, folder):
        self.folder = folder
        self.prefix = ""
        """An Enterprise server's is /api/v3."""
        self.site = None
        """The address of its web pages, if that is not its own."""
        self.finds_copies = False
        self.requests_left = math.inf
        """Of the hour's allowance."""
        self.late = []
        self.pulls = {}
        self.faults = []
        """Each strikes once."""
        self.requests = []
        self.refusals = []
        self.most_files, self.most_per_page, self.longest_patch, self.most_tree_items = 3000, 100, 500_000, 100_000
        self._diff = cache(self._diff)

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.github = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()

    def environment(self, token=WORKFLOW_TOKEN):
        api_url = self.url + self.prefix
        return {"GITHUB_API_URL": api_url, "GITHUB_REPOSITORY": REPOSITORY, "GITHUB_TOKEN": token, "GH_TOKEN": ""}

    def git(self, *arguments):
        done = subprocess.run(["git", *arguments], cwd=self.folder, capture_output=True)
        if done.returncode:
            raise Answer(404, {"message": "Not Found"})
        return done.stdout

    def _line(self, *arguments):
        return self.git(*arguments).decode().strip()

    def files(self, pull):
        head = self._line("rev-parse", pull.head)
        return self._diff(self._line("merge-base", pull.base, head), head)

    def _diff(self, base, head):
        options = ("diff-tree", "-r", *(["-C", "--find-copies-harder"] if self.finds_copies else ["-M"]), base, head)
        fields = iter(self.git(*options, "-z").decode(errors="replace").split("\0")[:-1])
        patches = iter(re.split(r"(?m)^diff --git ", self.git(*options, "-p").decode(errors="replace"))[1:])
        files = []
        for header in fields:
            _, _, old_id, new_id, status = header.split()
            file = {"status": _STATUS[status[0]], "sha": old_id if status == "D" else new_id}
            if status[0] in "RC":
                file["sha"] = None if old_id == new_id else new_id
                file["previous_filename"] = next(fields)
            file["filename"] = next(fields)
            patch = next(patches)
            if status == "T":  # git shows a deletion and an addition
                next(patches)
            elif "\n@@ " in patch and len(patch) <= self.longest_patch:
                file["patch"] = patch[patch.index("\n@@ ") + 1 : -1]
            files.append(file)
        return files

    def answer(self, method, url, headers, body):
        """Raises the `Answer`."""
        path, query = urlsplit(url).path, dict(parse_qsl(urlsplit(url).query))
        if not path.startswith(f"{self.prefix}/"):
            raise Answer(404, {"message": "Not Found"})
        path = path.removeprefix(self.prefix)
        if not self.requests_left:
            limits = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time()) + 3600}
            raise Answer(403, {"message": "API rate limit exceeded"}, limits)
        self.requests_left -= 1
        token = headers.get("Authorization", "").removeprefix("Bearer ")
        if not headers.get("User-Agent"):
            raise Answer(403, {"message": "Request forbidden by administrative rules"})
        if (token or method != "GET" or path == "/user") and token not in LOGINS:
            raise Answer(401, {"message": "Bad credentials"})
        if (path == "/user" and token != USER_TOKEN) or (method != "GET" and token == READ_ONLY_TOKEN):
            raise Answer(403, {"message": "Resource not accessible by integration"})
        if path == "/user":
            raise Answer(200, {"login": LOGINS[token]})
        route = path.removeprefix(f"/repos/{REPOSITORY}/")
        if (match := re.fullmatch(r"pulls/(\d+)(?:/(files|reviews|comments))?", route)) and int(match[1]) in self.pulls:
            pull, part = self.pulls[int(match[1])], match[2]
            if (method, part) == ("POST", "reviews"):
                raise Answer(200, self._create_review(pull, LOGINS[token], json.loads(body)))
            if method == "GET" and part:
                items = self.files(pull)[: self.most_files] if part == "files" else getattr(pull, part)
                raise self._page(self._as_seen(pull, part, items, LOGINS.get(token)), path, query)
            if method == "GET" and "diff" in headers.get("Accept", "") and len(self.files(pull)) > 300:
                raise Answer(406, {"message": "The diff has more than 300 files"})
            if method == "GET":
                raise Answer(200, self._pull(pull))
        if method == "PUT" and (match := re.fullmatch(r"pulls/(\d+)/reviews/(\d+)", route)):
            review = self.pulls[int(match[1])].reviews[int(match[2]) - 1]
            raise Answer(200, self._update_review(review, LOGINS[token], json.loads(body)))
        if method != "GET" and (match := re.fullmatch(r"issues/(\d+)/labels(?:/(.+))?", route)):
            raise Answer(200, self._label(self.pulls[int(match[1])], method, unquote(match[2] or ""), body))
        if method == "GET" and (match := re.fullmatch(r"compare/(\w+)\.\.\.(\w+)", route)):
            raise Answer(200, {"merge_base_commit": {"sha": self._line("merge-base", *match.groups())}})
        if method == "GET" and (match := re.fullmatch(r"git/trees/(\w+)", route)):
            raise Answer(200, self._tree(match[1], "recursive" in query))
        if method == "GET" and (match := re.fullmatch(r"git/blobs/(\w+)", route)):
            content = self.git("cat-file", "blob", match[1])
            is_raw = "raw" in headers.get("Accept", "")
            raise Answer(
                200, content if is_raw else {"encoding": "base64", "content": base64.encodebytes(content).decode()}
            )
        raise Answer(404, {"message": "Not Found"})

    def _as_seen(self, pull, part, items, login):
        """A draft shows only to its author, and a comment loses its line when its file changes."""
        hidden = {one["id"] for one in pull.reviews if one["state"] == "PENDING" and one["user"]["login"] != login}
        if part == "reviews":
            return [one for one in items if one["id"] not in hidden]
        if part == "comments":
            return [
                {**one, "line": None} if self.git("diff", one["commit_id"], pull.head, "--", one["path"]) else one
                for one in items
                if one["pull_request_review_id"] not in hidden
            ]
        return items

    def carry_out_late(self, requests=1):
        """As if so many more requests had been answered."""
        waiting, self.late = self.late, []
        for left, request in waiting:
            if left > requests:
                self.late.append((left - requests, request))
            else:
                with contextlib.suppress(Answer):
                    self.answer(*request)

    def _pull(self, pull):
        page = f"{self.site or self.url}/{REPOSITORY}"
        return {
            "state": "open" if pull.state == "open" else "closed",
            "merged": pull.state == "merged",
            "body": pull.description,
            "labels": [{"name": name} for name in pull.labels],
            "head": {"sha": self._line("rev-parse", pull.head)},
            "base": {"sha": self._line("rev-parse", pull.base), "repo": {"html_url": page}},
            "changed_files": len(self.files(pull)),
        }

    def _page(self, items, path, query):
        size, page = min(int(query.get("per_page", 30)), self.most_per_page), int(query.get("page", 1))
        link = f'<{self.url}{self.prefix}{path}?per_page={size}&page={page + 1}>; rel="next"'
        return Answer(200, items[(page - 1) * size : page * size], {"Link": link} if page * size < len(items) else {})

    def _tree(self, tree, is_recursive):
        items = []
        listed = self.git("ls-tree", "-z", "--long", *(["-r", "-t"] if is_recursive else []), tree)
        for line in listed.decode(errors="replace").split("\0")[:-1]:
            details, name = line.split("\t", 1)
            mode, kind, sha, size = details.split()
            item = {"path": name, "mode": mode, "type": kind, "sha": sha, "url": f"{self.url}/git/{kind}s/{sha}"}
            items.append({**item, **({"size": int(size)} if size.isdigit() else {})})
        most = self.most_tree_items if is_recursive else len(items)
        return {"tree": items[:most], "truncated": len(items) > most}

    def _create_review(self, pull, login, review):
        try:
            self.validate(pull, review)
            if len(review.get("comments", ())) > MOST_COMMENTS:
                raise TOO_QUICKLY
            if any(one["state"] == "PENDING" and one["user"]["login"] == login for one in pull.reviews):
                raise _invalid("User can only have one pending review per pull request")
        except Answer as refusal:
            self.refusals.append(refusal.body)
            raise
        number, user = len(pull.reviews) + 1, {"login": login}
        state = "COMMENTED" if "event" in review else "PENDING"
        created = {"id": number, "user": user, "state": state, "body": review["body"], "commit_id": review["commit_id"]}
        pull.reviews.append(created)
        for one in review.get("comments", ()):
            added = {"id": len(pull.comments) + 1, "original_line": one["line"], "commit_id": review["commit_id"]}
            pull.comments.append({**one, **added, "user": user, "pull_request_review_id": number})
        return created

    def _update_review(self, review, login, update):
        if review["user"]["login"] != login:
            raise Answer(403, {"message": "Resource not accessible by integration"})
        if set(update) != {"body"} or not update["body"].strip() or len(update["body"]) > LONGEST_BODY:
            raise _invalid("body is blank or too long")
        review.update(update)
        return review

    def _label(self, pull, method, name, body):
        if method == "POST" and not name and json.loads(body)["labels"]:
            pull.labels = list(dict.fromkeys([*pull.labels, *json.loads(body)["labels"]]))
        elif method == "DELETE" and name in pull.labels:
            pull.labels.remove(name)
        else:
            raise Answer(404, {"message": "Label does not exist"})
        return [{"name": one} for one in pull.labels]

    def validate(self, pull, review):
        """One bad comment fails the whole review."""
        if set(review) - {"commit_id", "event", "body", "comments"} or review.get("event") != "COMMENT":
            raise _invalid("unknown field or event")
        commit = review.get("commit_id")
        if commit not in self._line("rev-list", f"{pull.base}..{pull.head}").split():
            raise _invalid("commit_id is not part of the pull request")
        patches = {one["filename"]: one.get("patch", "") for one in self.files(Pull(pull.base, commit))}
        for one in [review, *review.get("comments", ())]:
            body = one.get("body")
            if not isinstance(body, str) or not body.strip() or len(body) > LONGEST_BODY or "\0" in body:
                raise _invalid("body is blank or too long")
        for comment in review.get("comments", ()):
            if set(comment) - {"path", "body", "line", "side", "start_line", "start_side"}:
                raise _invalid("unknown field in a comment")
            if comment.get("side") != "RIGHT" or ("start_line" in comment) != (comment.get("start_side") == "RIGHT"):
                raise _invalid("side")
            last, first = comment["line"], comment.get("start_line", comment["line"])
            if "start_line" in comment and first >= last:
                raise _invalid("start_line must precede the end line")
            hunks = re.findall(r"(?m)^@@ -\S+ \+(\d+)(?:,(\d+))? @@", patches.get(comment["path"], ""))
            if not any(int(start) <= first and last < int(start) + int(length or 1) for start, length in hunks):
                raise _invalid(f"{comment['path']}:{first}-{last} is not inside one hunk")


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        github = self.server.github
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        github.requests.append((self.command, self.path, self.headers.get("Authorization")))
        fault = next(
            (one for one in github.faults if one.method == self.command and re.search(one.pattern, self.path)), None
        )
        action = fault and fault.action
        if fault:
            github.faults.remove(fault)
        if callable(action):
            action()
        request = (self.command, self.path, self.headers, body)
        github.carry_out_late()
        if isinstance(action, Late):
            github.late.append((action.requests + 1, request))
            action = action.answer
        answer = action
        if not isinstance(action, Answer) and action != "drop":
            try:
                github.answer(*request)
            except Answer as given:
                answer = given
        if isinstance(action, str):
            time.sleep(2 if action == "land and hang" else 0)
            self.close_connection = True
            return
        content = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        self.send_response(answer.status)
        for name, value in {**answer.headers, "Content-Length": len(content)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_PUT = do_DELETE = do_GET

    def log_message(self, *arguments):
        pass


def suggestion_in(comment):
    """The lines that a comment suggests, as a Markdown parser reads them; None if it has no suggestion."""
    from markdown_it import MarkdownIt

    blocks = [one for one in MarkdownIt().parse(comment["body"]) if one.type == "fence" and one.info == "suggestion"]
    assert len(blocks) <= 1
    return blocks[0].content.encode() if blocks else None


def committed(content, comment):
    """The file after a click on the comment's "Commit suggestion"."""
    lines = content.split(b"\n")
    lines[comment.get("start_line", comment["line"]) - 1 : comment["line"]] = suggestion_in(comment).split(b"\n")[:-1]
    return b"\n".join(lines)


def obeyed(log):
    """The commands that the Actions runner finds in a step's output, as if it knew every name."""
    commands, awaited = [], None
    for line in re.split(r"\r\n|\r|\n", log):
        match = re.match(r"\s*::(\S*?)(?: .*?)?::(.*)", line) or re.search(r"##\[([^ \]]*)[^\]]*\](.*)", line)
        if match and awaited:
            awaited = None if match[1] == awaited else awaited
        elif match and match[1] == "stop-commands":
            awaited = match[2]
        elif match:
            commands.append(match[1])
    assert awaited is None, "commands stay off for the rest of the step"
    return commands
