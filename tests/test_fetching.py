"""`--fetch`, against servers of our own on the loopback address. Other addresses are only ever classed."""

import contextlib
import os
import shutil
import ssl
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ecreview.archives.fetching import fetcher
from ecreview.archives.fetching.addresses import is_allowed, is_public
from ecreview.archives.fetching.transfer import Limits
from ecreview.engine.sourcing import Fetching
from tests.git_repository import GitRepository, easyconfig, path_of
from tests.gnu_patch import tar_of
from tests.site_with_sources import SOURCE, diff_of, only, sha256
from tests.support import completed

CONTENT = tar_of({"demo-1.0/README": "A demonstration.\n"})
NAME = "/demo-1.0.tar.gz"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.headers.append(dict(self.headers))
        answer = self.server.answers.get(self.path, 404)
        with contextlib.suppress(OSError):
            if callable(answer):
                answer(self)
                return
            is_file, is_move = isinstance(answer, bytes), isinstance(answer, str)
            self.send_response(200 if is_file else 302 if is_move else answer)
            self.send_header("Set-Cookie", "visit=1")
            self.send_header(*(("Location", answer) if is_move else ("Content-Length", len(answer) if is_file else 0)))
            self.end_headers()
            self.wfile.write(answer if is_file else b"")

    def log_message(self, *arguments):
        pass


@pytest.fixture
def serve(monkeypatch):
    # No test may fall back on EasyBuild's real mirror.
    monkeypatch.setenv("EASYBUILD_EXTRA_SOURCE_URLS", "none://mirror")
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with contextlib.ExitStack() as stack:

        def start(answers, context=None):
            server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
            server.socket = context.wrap_socket(server.socket, server_side=True) if context else server.socket
            server.answers, server.asked, server.headers = answers, [], []
            server.host = f"127.0.0.1:{server.server_port}"
            server.url = f"http://{server.host}"
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(server.shutdown)
            return server

        yield start


@pytest.fixture
def limit(monkeypatch):
    return lambda **limits: monkeypatch.setattr(fetcher, "Limits", lambda: Limits(**limits))


def fetch(site, server, code="", urls=None, hosts=None):
    """The findings and the notes."""
    code = f"source_urls = {urls or [server.url]}\n{SOURCE}{code}"
    return site.check(code, fetching=Fetching([server.host] if hosts is None else hosts)), " ".join(site.sourcing.notes)


@pytest.mark.parametrize(
    "address", ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34", "64:ff9b::5db8:d822"]
)
def test_public_addresses(address):
    assert is_public(address)


@pytest.mark.parametrize(
    "address",
    [
        *(
            "127.0.0.1",
            "127.9.9.9",
            "0.0.0.0",
            "10.1.2.3",
            "172.16.0.1",
            "192.168.1.1",
            "169.254.169.254",
            "100.64.0.1",
        ),
        *("192.0.0.192", "168.63.129.16", "198.18.0.1", "224.0.0.1", "255.255.255.255", "::", "::1", "fe80::1%eth0"),
        *(
            "fd00:ec2::254",
            "fec0::1",
            "ff02::1",
            "::ffff:10.0.0.1",
            "::127.0.0.1",
            "64:ff9b::a9fe:a9fe",
            "2002:7f00:1::",
        ),
    ],
)
def test_other_addresses(address):
    assert not is_public(address)


def test_a_host_is_allowed_by_its_own_name_and_perhaps_port():
    assert is_allowed("Mirror.example.", 80, ["mirror.example"]) and is_allowed("::1", 81, ["[::1]:81"])
    assert not is_allowed("mirror.example", 81, ["mirror.example:80", "example", "a.mirror.example"])


def test_the_addresses_are_tried_in_order_and_the_copy_is_kept(site, serve, monkeypatch):
    server = serve({"/down" + NAME: 503, "/mirror/d/demo" + NAME: "/moved", "/moved": CONTENT})
    monkeypatch.setenv("EASYBUILD_EXTRA_SOURCE_URLS", f"{server.url}/mirror")
    code = f"sources = [{{'filename': SOURCE_TAR_GZ, 'source_urls': ['{server.url}/down']}}]\n"
    code += f"checksums = ['{sha256(CONTENT)}']\n"
    for _ in range(2):
        assert (*fetch(site, server, code), site.outcome.sources) == ([], "", (1, 0))
    assert server.asked == ["/down" + NAME, NAME, "/mirror/d/demo" + NAME, "/moved"]
    assert list(site.sources.iterdir()) == []


def test_what_is_at_hand_is_not_fetched_and_nothing_is_without_the_option(site, serve):
    server = serve({NAME: CONTENT})
    assert (site.check(f"source_urls = ['{server.url}']\n{SOURCE}"), site.outcome.sources) == ([], (0, 1))
    site.put("demo-1.0.tar.gz", CONTENT)
    assert (fetch(site, server), server.asked) == (([], ""), [])


def test_one_name_at_two_addresses_is_two_files_and_an_error_page_is_not_kept(site, serve):
    server = serve({"/a" + NAME: CONTENT, "/b" + NAME: b"<html>Busy</html>"})
    code = f"checksums = ['{sha256(CONTENT)}']\n"
    assert fetch(site, server, code, [f"{server.url}/a"])[0] == []
    assert only(fetch(site, server, code, [f"{server.url}/b"])[0], "as downloaded is an HTML page")
    server.answers["/b" + NAME] = CONTENT
    assert fetch(site, server, code, [f"{server.url}/b"])[0] == []


def test_the_index_is_asked_and_an_extension_is_tried_with_underscores(site, serve, knowledge):
    pattern = knowledge._facts["addresses"]["pypi"]
    index = f"/{pattern.partition('/')[0]}/simple/a-b/"
    server = serve(
        {
            index: b'<a href="/f/a-b-1.tar.gz#x">1</a><a href="../../../f/a_b-2.tar.gz#sha256=0">2</a>',
            "/f/a_b-2.tar.gz": CONTENT,
        }
    )
    part = {"source_urls": [f"{server.url}/{pattern}a/a-b"], "checksums": [{"a-b-2.tar.gz": sha256(CONTENT)}]}
    code = (
        f"easyblock = 'Bundle'\nsources = []\nexts_defaultclass = 'PythonPackage'\nexts_list = [('a-b', '2', {part})]\n"
    )
    assert (*fetch(site, server, code), site.outcome.sources) == ([], "", (1, 0))
    assert server.asked == [index, f"/{pattern}a/a-b/a-b-2.tar.gz", "/a-b-2.tar.gz", index, "/f/a_b-2.tar.gz"]


def test_several_files_are_fetched_at_once(site, serve):
    together = threading.Barrier(3, timeout=20)
    server = serve(
        {
            f"/{name}.sh": lambda handler: (together.wait(), handler.send_response(200), handler.end_headers())
            for name in "abc"
        }
    )
    assert (*fetch(site, server, "sources = ['a.sh', 'b.sh', 'c.sh']\n"), site.outcome.sources) == ([], "", (3, 0))


def test_a_packed_answer_is_stored_as_it_is_sent(site, serve):
    def answer(handler):
        handler.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Encoding: gzip\r\n\r\n" + CONTENT)

    assert fetch(site, serve({NAME: answer}), f"checksums = ['{sha256(CONTENT)}']\n") == ([], "")


def test_only_a_clear_no_is_unreachable(site, serve, monkeypatch):
    server = serve({"/gone" + NAME: 410, "/down/d/demo" + NAME: 500})
    monkeypatch.setenv("EASYBUILD_EXTRA_SOURCE_URLS", server.url)
    findings, notes = fetch(site, server, urls=[server.url, f"{server.url}/gone"])
    assert only(findings, "error[unreachable-source]", server.url + NAME) and notes == ""
    monkeypatch.setenv("EASYBUILD_EXTRA_SOURCE_URLS", f"{server.url}/down")
    assert only(fetch(site, server)[0], "warning[unreachable-source]", "answered 500")


def dripping(start):
    def answer(handler):
        handler.wfile.write(start)
        for _ in range(200):
            handler.wfile.write(b"x")
            time.sleep(0.05)

    return answer


@pytest.mark.parametrize(
    ("answer", "note"),
    [
        (503, "Not fetched this time, as 127.0.0.1 answered 503"),
        (429, "Not fetched this time, as 127.0.0.1 answered 429"),
        (401, "Passed over, as 127.0.0.1 wants a login"),
        (NAME, "redirects without end"),
        ("file:///demo", "only http and https"),
        ("http://127.0.0.1:port/", "its URL is not valid"),
        (
            lambda handler: handler.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 99\r\n\r\nshort"),
            "broke the connection off",
        ),
        (dripping(b"HTTP/1.0 200 OK\r\nX: "), "timed out"),
        (dripping(b"HTTP/1.0 200 OK\r\n\r\n"), "timed out"),
        (bytes(2000), "larger than 1,000 bytes"),
        (lambda handler: handler.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + bytes(2000)), "larger than 1,000 bytes"),
    ],
    ids=lambda value: value if isinstance(value, (str, int)) else "answer",
)
def test_anything_else_is_a_note_and_leaves_no_file(site, serve, limit, answer, note):
    limit(file_size=1000, seconds_for_a_file=0.5 if note == "timed out" else 60)
    findings, notes = fetch(site, serve({NAME: answer}))
    assert (findings, note in notes, site.outcome.sources) == ([], True, (0, 1)), notes
    assert os.listdir(site.top / "cache" / "downloads") == []


@pytest.mark.parametrize(
    ("limits", "note"), [({"files": 1}, "1 files at most"), ({"total_size": 15}, "15 bytes at most")]
)
def test_a_run_has_limits(site, serve, limit, limits, note):
    limit(**limits)
    server = serve({"/a.sh": bytes(10), "/b.sh": bytes(10)})
    assert note in fetch(site, server, "sources = ['a.sh', 'b.sh']\n")[1]
    assert site.outcome.sources == (1, 1)


@pytest.mark.parametrize(
    ("code", "note"),
    [
        ("download_instructions = 'Log in.'\n", "download_instructions"),
        ("source_urls = ['ftp://{host}']\n", "only http and https"),
        ("source_urls = ['http://me:secret@{host}']\n", "holds a login"),
        (
            "sources = [{{'filename': 'a.tar.xz', 'git_config': {{'url': 'http://{host}', 'tag': '1'}}}}]\n",
            "git",
        ),
    ],
)
def test_some_sources_are_passed_over(site, serve, code, note):
    server = serve({})
    findings, notes = fetch(site, server, code.format(host=server.host))
    assert (findings, server.asked, notes.startswith("Passed over"), note in notes) == ([], [], True, True)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])
def test_a_local_address_is_refused_in_any_spelling_and_after_a_redirect(site, serve, host):
    inner = serve({NAME: CONTENT})
    address = f"http://{host}:{inner.server_port}"
    outer = serve({NAME: address + NAME})
    for url in (address, outer.url):
        findings, notes = fetch(site, outer, urls=[url])
        assert (findings, "--allow-host" in notes, inner.asked) == ([], True, [])


def test_nothing_of_the_users_is_sent_and_a_proxy_must_be_allowed(site, serve, monkeypatch):
    server = serve({NAME: "/moved", "/moved": CONTENT})
    proxy = serve({f"{server.url}/other{NAME}": CONTENT})
    site.put(".netrc", "default login me password secret\n", site.top)
    for name, value in {"HOME": site.top, "GITHUB_TOKEN": "secret", "http_proxy": proxy.url}.items():
        monkeypatch.setenv(name, str(value))
    assert (fetch(site, server), proxy.asked) == (([], ""), [])
    assert [sorted(one) for one in server.headers] == [["Accept", "Accept-Encoding", "Host", "User-Agent"]] * 2
    assert "--allow-host" in fetch(site, server, urls=[f"{server.url}/other"], hosts=[proxy.host])[1]
    assert fetch(site, server, urls=[f"{server.url}/other"], hosts=[server.host, proxy.host]) == ([], "")


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
def test_the_certificate_is_checked_against_the_name(site, serve, monkeypatch):
    key, certificate = site.top / "key.pem", site.top / "certificate.pem"
    request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256"
    request += " -subj /CN=test -addext subjectAltName=DNS:localhost"
    subprocess.run(["openssl", *request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server = serve({NAME: CONTENT}, context)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert "no valid certificate" in fetch(site, server, urls=[f"https://{server.host}"])[1]
    assert fetch(site, server, urls=[f"https://localhost:{server.server_port}"], hosts=["localhost"]) == ([], "")


def test_only_the_command_line_turns_it_on(site, ecreview):
    site.path.write_text(completed(""))
    assert "add --fetch" in ecreview("check", site.path, "--allow-host", "mirror").stderr
    (site.top / "ecreview.toml").write_text("fetch = true\n")
    done = ecreview("check", site.path)
    assert (done.returncode, "with --fetch" in done.stderr) == (2, True)


def test_a_port_gets_its_checksums_and_requirements_and_loses_what_is_applied(world, serve):
    pyproject = "[build-system]\nrequires = ['hatchling']\nbuild-backend = 'hatchling.build'\n"
    pyproject += "[project]\ndependencies = ['kit']\n"
    content = tar_of({"demo-2/pyproject.toml": pyproject, "demo-2/a.py": "new\n", "demo-2/b.py": "old\n"})
    server, python = serve({"/demo-2.tar.gz": content}), ["('Python', '3.12.3')"]
    world.add("Python", "3.12.3", "GCC/13.3.0")
    for name in ("hatchling", "kit"):
        world.add(name, "1.5", "GCC/13.3.0", python, easyblock="PythonPackage")
    patches = {f"demo-1_{name}.patch": diff_of(f"{name}.py", "old", "new") for name in "ab"}
    entries = [{name: sha256(text.encode())} for name, text in {"demo-1.tar.gz": "old", **patches}.items()]
    listed = "".join(f"    {one},\n" for one in entries)
    code = f"source_urls = ['{server.url}']\n{SOURCE}patches = {list(patches)}\nchecksums = [\n{listed}]"
    original = world.add("demo", "1", "GCC/13.3.0", python, code=code, easyblock="PythonPackage")
    for name, text in patches.items():
        world.write("demo", name, text)
    ported = world.port(original, "--version", "2", "--fetch", "--allow-host", "127.0.0.1", to=None)
    assert ported.values["checksums"] == [{"demo-2.tar.gz": sha256(content)}, entries[2]]
    assert ported.values["patches"] == ["demo-1_b.patch"]
    assert ported.values["builddependencies"] == [("hatchling", "1.5")]
    assert ported.values["dependencies"] == [("Python", "3.12.3"), ("kit", "1.5")]
    assert (ported.to_do, ported.errors, server.asked) == ("", [], ["/demo-2.tar.gz"])


def test_a_review_fetches_only_for_what_the_change_touches(tmp_path, serve, ecreview):
    server, repository = serve({}), GitRepository.like_upstream(tmp_path)
    code = f"source_urls = ['{server.url}']\n{SOURCE}checksums = ['{sha256(CONTENT)}']"
    user = easyconfig("user", dependencies=["('demo', '1.0')"], extra=code)
    repository.commit({path_of(): easyconfig(extra=code), path_of("user"): user})
    repository.write({path_of(): easyconfig(dependencies=["('zlib', '1.3.1')"], extra=code)})
    done = ecreview("check", "--base", "develop", "--fetch", "--allow-host", server.host, "--format", "concise")
    assert (server.asked, done.stdout.count("[unreachable-source]")) == ([NAME], 1), done.stderr
