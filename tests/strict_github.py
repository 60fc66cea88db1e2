"""A loopback stand-in for GitHub's REST API, fed from a real git repository and as strict as GitHub is known to be.

It shares no code with ecreview: diffs, hunks and hashes are git's own.
"""

import base64
import json
import re
import subprocess
import threading
import time
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

REPOSITORY = "example/easyconfigs"
WORKFLOW_TOKEN, USER_TOKEN, READ_ONLY_TOKEN = "workflow-secret", "user-secret", "fork-secret"
LOGINS = {WORKFLOW_TOKEN: "github-actions[bot]", USER_TOKEN: "maintainer", READ_ONLY_TOKEN: "github-actions[bot]"}
LONGEST_BODY = 65_536
_STATUS = {"A": "added", "D": "removed", "M": "modified", "R": "renamed", "T": "changed"}


class Answer(Exception):
    def __init__(self, status, body=None, headers=None):
        self.status, self.body, self.headers = status, body, headers or {}


class Fault(NamedTuple):
    method: str
    pattern: str
    action: object
    """An `Answer`; a function to call first; or "drop", "land and drop" or "land and hang"."""


class Pull:
    def __init__(self, base, head):
        self.base, self.head = base, head
        self.reviews, self.comments = [], []


def _invalid(reason):
    return Answer(422, {"message": "Unprocessable Entity", "errors": [reason]})


class StrictGitHub:
    """Use it in a `with` block. `pulls` maps numbers to `Pull`s, whose `base` and `head` are any names of commits."""

    def __init__(self, folder):
        self.folder = folder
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
        return {"GITHUB_API_URL": self.url, "GITHUB_REPOSITORY": REPOSITORY, "GITHUB_TOKEN": token, "GH_TOKEN": ""}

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
        options = ("diff-tree", "-r", "--find-renames", base, head)
        fields = iter(self.git(*options, "-z").decode(errors="replace").split("\0")[:-1])
        patches = iter(re.split(r"(?m)^diff --git ", self.git(*options, "-p").decode(errors="replace"))[1:])
        files = []
        for header in fields:
            _, _, old_id, new_id, status = header.split()
            file = {"status": _STATUS[status[0]], "sha": old_id if status == "D" else new_id}
            if status[0] == "R":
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
        token = headers.get("Authorization", "").removeprefix("Bearer ")
        if not headers.get("User-Agent"):
            raise Answer(403, {"message": "Request forbidden by administrative rules"})
        if (token or method == "POST" or path == "/user") and token not in LOGINS:
            raise Answer(401, {"message": "Bad credentials"})
        if (path == "/user" and token != USER_TOKEN) or (method == "POST" and token == READ_ONLY_TOKEN):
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
                raise self._page(items, path, query)
            if method == "GET":
                raise Answer(200, self._pull(pull))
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

    def _pull(self, pull):
        return {
            "state": "open",
            "head": {"sha": self._line("rev-parse", pull.head)},
            "base": {"sha": self._line("rev-parse", pull.base), "repo": {"html_url": f"{self.url}/{REPOSITORY}"}},
            "changed_files": len(self.files(pull)),
        }

    def _page(self, items, path, query):
        size, page = min(int(query.get("per_page", 30)), self.most_per_page), int(query.get("page", 1))
        link = f'<{self.url}{path}?per_page={size}&page={page + 1}>; rel="next"'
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
            if any(one["state"] == "PENDING" and one["user"]["login"] == login for one in pull.reviews):
                raise _invalid("User can only have one pending review per pull request")
        except Answer as refusal:
            self.refusals.append(refusal.body)
            raise
        number, user = len(pull.reviews) + 1, {"login": login}
        state = "COMMENTED" if "event" in review else "PENDING"
        created = {"id": number, "user": user, "state": state, "body": review["body"], "commit_id": review["commit_id"]}
        pull.reviews.append(created)
        pull.comments += [{**one, "user": user, "pull_request_review_id": number} for one in review.get("comments", ())]
        return created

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
        answer = action
        if not isinstance(action, Answer) and action != "drop":
            try:
                github.answer(self.command, self.path, self.headers, body)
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

    do_POST = do_GET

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
