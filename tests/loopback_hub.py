"""As much of the Hugging Face Hub as the real clients need to push and load datasets and models, in memory.

To try things by hand, run `python tests/loopback_hub.py` and paste what it prints into another shell.
"""

import base64
import hashlib
import json
import re
import sys
import tempfile
import threading
from dataclasses import dataclass, field
from fnmatch import fnmatch
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

USER, TOKEN, READ_TOKEN = "user", "hf_loopback_write", "hf_loopback_read"
# Replaces the caller's timeouts, since a very large value overflows in the HTTP client.
TIMEOUT_SECONDS = 10
REPO = r"(?P<repo>[^/]+/[^/]+)"
API, SITE = rf"/api/(?P<kind>dataset|model)s/{REPO}", rf"/(?:(?P<kind>dataset)s/)?{REPO}"
LARGE = (".parquet", ".safetensors", ".npy")
ROUTES = {
    "whoami": r"GET /api/whoami-v2",
    "create": r"POST /api/repos/create",
    "delete": r"DELETE /api/repos/delete",
    "validate": r"POST /api/validate-yaml",
    "info": rf"GET {API}(?:/revision/(?P<revision>[^/]+))?",
    "tree": rf"GET {API}/tree/(?P<revision>[^/]+)/?(?P<path>.*)",
    "paths": rf"POST {API}/paths-info/(?P<revision>[^/]+)",
    "download": rf"(?:GET|HEAD) {SITE}/resolve/(?P<revision>[^/]+)/(?P<path>.+)",
    "preupload": rf"POST {API}/preupload/main",
    "batch": rf"POST {SITE}\.git/info/lfs/objects/batch",
    "upload": r"PUT /uploads/(?P<path>\w+)",
    "commit": rf"POST {API}/commit/main",
}
WRITES = {"create", "delete", "preupload", "batch", "commit"}


class HubError(Exception):
    def __init__(self, status, message="", **headers):
        self.status, self.message = status, message
        self.headers = {name.replace("_", "-"): value for name, value in headers.items()}


@dataclass
class MockRepo:
    private: bool
    kind: str = "dataset"
    commits: dict = field(default_factory=dict)  # id -> {path: bytes}, oldest first

    @property
    def head(self):
        return next(reversed(self.commits))

    @property
    def files(self):
        return self.commits[self.head]

    def add_commit(self, changes):
        """`changes` maps a path to its content, or to None to delete it."""
        files = {**(self.files if self.commits else {}), **changes}
        name = hashlib.sha1(repr((len(self.commits), files)).encode()).hexdigest()
        self.commits[name] = {path: content for path, content in files.items() if content is not None}
        return name


def _make_entry(path, content, hub):
    entry = {"type": "file", "path": path, "size": len(content)}
    if path.endswith(LARGE):
        digest = hashlib.sha256(content).hexdigest()
        if hub.lists_xet_only:
            entry["xetHash"] = hashlib.blake2s(content).hexdigest()
        else:
            entry["lfs"] = {"oid": digest, "size": len(content), "pointerSize": 130}
        content = f"pointer to {digest}".encode()
    return {**entry, "oid": hashlib.new(hub.git_hash, b"blob %d\0%b" % (len(content), content)).hexdigest()}


def _list_entries(files, hub):
    directories = {path[: slash.start()] for path in files for slash in re.finditer("/", path)}
    listed = [{"type": "directory", "path": path, "oid": "0" * 40, "size": 0} for path in sorted(directories)]
    return listed + [_make_entry(path, content, hub) for path, content in files.items()]


class RequestHandler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def handle_request(self):
        hub, url = self.server, urlsplit(self.path)
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.query = parse_qs(url.query)
        request = f"{self.command} {unquote(url.path)}"
        found = ((name, re.fullmatch(pattern, request)) for name, pattern in ROUTES.items())
        route, match = next(((name, match) for name, match in found if match), (None, None))
        hub.requests.append(route)
        try:
            if route is None:
                raise HubError(404, "Not found")
            hub.before.get(route, lambda: None)()
            self.check_authorization(route, match.groupdict())
            answer = getattr(self, f"handle_{route}")(**{k: v for k, v in match.groupdict().items() if k == "path"})
            hub.after.get(route, lambda: None)()
            self.send_body(*(answer if isinstance(answer, tuple) else (200, json.dumps(answer).encode(), {})))
        except HubError as error:
            body = json.dumps({"error": error.message, "errors": [{"message": error.message}]}).encode()
            self.send_body(error.status, body, {"X-Error-Message": error.message, **error.headers})
        except ConnectionError:
            self.close_connection = True

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = handle_request

    def send_body(self, status, body, headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def check_authorization(self, route, parts):
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if token not in ("", TOKEN, READ_TOKEN):
            raise HubError(401, "Invalid credentials in Authorization header")
        if "repo" in parts:
            self.repo_id, self.repo = parts["repo"], self.server.repos.get(parts["repo"])
            exists = self.repo and self.repo.kind == (parts["kind"] or "model")
            if not exists or (self.repo.private and not token):
                raise HubError(404 if token else 401, "Repository not found", X_Error_Code="RepoNotFound")
            self.revision = self.repo.head if parts.get("revision") in (None, "main") else parts["revision"]
            if self.revision not in self.repo.commits:
                raise HubError(404, "Revision not found", X_Error_Code="RevisionNotFound")
            self.files = self.repo.commits[self.revision]
        if route in WRITES and (token != TOKEN or parts.get("repo", USER).split("/")[0] != USER):
            raise HubError(403 if token else 401, "You do not have the rights to write here")

    def handle_whoami(self):
        return {"name": USER, "type": "user", "orgs": []}

    def handle_create(self):
        request_data = json.loads(self.body)
        repo_id = f"{request_data['organization'] or USER}/{request_data['name']}"
        if not repo_id.startswith(f"{USER}/"):
            raise HubError(403, "You do not have the rights to create a dataset under this namespace")
        if repo_id in self.server.repos:
            raise HubError(409, "You already created this dataset repo")
        self.server.create_repo(
            repo_id, private=request_data.get("visibility") == "private", kind=request_data.get("type") or "model"
        )
        return {"url": self.server.get_repo_url(repo_id)}

    def handle_delete(self):
        request_data = json.loads(self.body)
        del self.server.repos[f"{request_data['organization']}/{request_data['name']}"]
        return {}

    def handle_validate(self):
        if re.search(r"(?m)^language:\s+(- )?jp$", json.loads(self.body)["content"]):
            raise HubError(400, '"language[0]" with value "jp" is not valid. It must be an ISO 639 code')
        return {"errors": [], "warnings": []}

    def handle_info(self):
        siblings = [{"rfilename": path} for path in self.files]
        return {"id": self.repo_id, "sha": self.revision, "private": self.repo.private, "siblings": siblings}

    def handle_tree(self, path):
        prefix = f"{path}/" if path else ""
        deep = self.query.get("recursive", [""])[0].lower() == "true"
        inside = [entry for entry in _list_entries(self.files, self.server) if entry["path"].startswith(prefix)]
        if not inside:
            raise HubError(404, "Entry not found", X_Error_Code="EntryNotFound")
        return [entry for entry in inside if deep or "/" not in entry["path"][len(prefix) :]]

    def handle_paths(self):
        request_data = parse_qs(self.body.decode()).get("paths", [])
        return [entry for entry in _list_entries(self.files, self.server) if entry["path"] in request_data]

    def handle_download(self, path):
        if path not in self.files:
            raise HubError(404, "Entry not found", X_Error_Code="EntryNotFound", X_Repo_Commit=self.revision)
        content, entry = self.files[path], _make_entry(path, self.files[path], self.server)
        self.server.downloads.append(path)
        headers = {"ETag": f'"{entry.get("lfs", entry)["oid"]}"', "X-Repo-Commit": self.revision}
        if request_data := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", "")):
            start, stop = int(request_data[1]), min(int(request_data[2] or len(content)) + 1, len(content))
            return (206, content[start:stop], {**headers, "Content-Range": f"bytes {start}-{stop - 1}/{len(content)}"})
        return 200, content, headers

    def handle_preupload(self):
        rules = self.files.get(".gitignore", b"").decode().split()
        modes = [
            {
                "path": file["path"],
                "uploadMode": "lfs" if file["path"].endswith(LARGE) else "regular",
                "shouldIgnore": any(fnmatch(file["path"], rule) for rule in rules),
            }
            for file in json.loads(self.body)["files"]
        ]
        return {"files": modes}

    def handle_batch(self):
        objects = json.loads(self.body)["objects"]
        for lfs_object in objects:
            if lfs_object["oid"] not in self.server.uploads:
                lfs_object["actions"] = {"upload": {"href": f"{self.server.url}/uploads/{lfs_object['oid']}"}}
        return {"objects": objects}

    def handle_upload(self, path):
        if hashlib.sha256(self.body).hexdigest() != path:
            raise HubError(400, "The content does not match its digest")
        self.server.uploads[path] = self.body
        return {}

    def handle_commit(self):
        changes = {}
        for line in map(json.loads, self.body.splitlines()):
            kind, value = line["key"], line["value"]
            if kind == "header" and value.get("parentCommit", self.repo.head) != self.repo.head:
                raise HubError(412, "A commit has happened since. Please refresh and try again.")
            if kind == "file":
                changes[value["path"]] = base64.b64decode(value["content"])
            elif kind == "lfsFile":
                changes[value["path"]] = self.server.uploads[value["oid"]]
            elif kind == "deletedFile":
                changes[value["path"]] = None
        name = self.repo.add_commit(changes)
        return {"commitUrl": f"{self.server.get_repo_url(self.repo_id)}/commit/{name}", "commitOid": name}


class LoopbackHub(ThreadingHTTPServer):
    """`before` and `after` map a route to a function, which may raise HubError or ConnectionError."""

    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), RequestHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos, self.uploads, self.before, self.after, self.requests = {}, {}, {}, {}, []
        self.downloads = []
        # How a repo may list its files: the hash of git's ids, and whether large ones have no SHA-256.
        self.git_hash, self.lists_xet_only = "sha1", False

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def get_repo_url(self, repo_id):
        return f"{self.url}/{'datasets/' if self.repos[repo_id].kind == 'dataset' else ''}{repo_id}"

    def create_repo(self, repo_id, files=(), *, private=False, kind="dataset"):
        repo = self.repos[repo_id] = MockRepo(private, kind)
        repo.add_commit({".gitattributes": b"*.parquet filter=lfs diff=lfs merge=lfs -text\n", **dict(files)})
        return repo

    def get_environment(self, home):
        """What keeps a client on this Hub, with `datasets.config.USE_PARQUET_EXPORT = False`."""
        return {
            "HF_ENDPOINT": self.url,
            "HF_TOKEN": TOKEN,
            "HF_HOME": str(home),
            "HF_HUB_DISABLE_XET": "1",
            "HF_HUB_ETAG_TIMEOUT": str(TIMEOUT_SECONDS),
            "HF_HUB_DOWNLOAD_TIMEOUT": str(TIMEOUT_SECONDS),
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_UPDATE_DOWNLOAD_COUNTS": "0",
        }


if __name__ == "__main__":
    with LoopbackHub(int(sys.argv[1]) if sys.argv[1:] else 0) as hub, tempfile.TemporaryDirectory() as home:
        print("export", *(f"{name}={value}" for name, value in hub.get_environment(home).items()))
        print(f"# Push to {USER}/NAME. Before load_dataset, set datasets.config.USE_PARQUET_EXPORT = False.")
        print("# Ctrl-C stops the Hub.", flush=True)
        threading.Event().wait()
