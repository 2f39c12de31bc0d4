"""A real sshd on the loopback interface, with throw-away keys and a throw-away account, that stands in for a board."""

import contextlib
import os
import shlex
import shutil
import socket
import subprocess
import threading
from pathlib import Path

NOBODY = 65534
SSHD_CONFIG = """
HostKey {folder}/host_key
AuthorizedKeysFile {folder}/user_key.pub
AuthenticationMethods publickey
StrictModes no
UsePAM no
SetEnv TMPDIR={folder}/tmp
"""
SSH_CONFIG = """
Host board
  HostName 127.0.0.1
  Port {port}
  User tester
  # The tool must do without a terminal, whatever the user likes for logins.
  RequestTTY force
Host *
  IdentityFile {folder}/client_key
  IdentitiesOnly yes
  IdentityAgent none
  BatchMode yes
  HostKeyAlias board
  UserKnownHostsFile {folder}/known_hosts
"""


def find_sshd():
    unpacked = Path(__file__).parents[2] / "build/openssh-server/usr/sbin"
    found = shutil.which("sshd", path=f"/usr/sbin:{unpacked}")
    assert found, "there is no sshd; scripts/test unpacks one"
    return found


def write_script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


class LoopbackBoard:
    """It holds the port itself, and starts an sshd for each connection, so it can count them and cut them."""

    def __init__(self, folder):
        self.folder, self.home, self.temporary = folder, folder / "home", folder / "tmp"
        # As root, sshd would need an account and a folder of the system's.
        self.user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.getuid() == 0 else {}
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.connections = []
        self.set_up_server()
        self.set_up_client()
        self.thread = threading.Thread(target=self.serve)
        self.thread.start()

    def set_up_server(self):
        user, group = self.user.get("user", os.getuid()), self.user.get("group", os.getgid())
        self.home.mkdir()
        self.temporary.mkdir()
        shutil.copy(find_sshd(), self.folder)
        for key in ("host_key", "user_key"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", self.folder / key], check=True)
        (self.folder / "sshd_config").write_text(SSHD_CONFIG.format(folder=self.folder))
        (self.folder / "passwd").write_text(f"tester:x:{user}:{group}::{self.home}:/bin/bash\n")
        (self.folder / "group").write_text(f"tester:x:{group}:\n")
        for path in (self.folder, *self.folder.iterdir()):
            os.chown(path, user, group)

    def set_up_client(self):
        shutil.copy(self.folder / "user_key", self.folder / "client_key")
        (self.folder / "known_hosts").write_text("board " + (self.folder / "host_key.pub").read_text())
        config = self.folder / "ssh_config"
        config.write_text(SSH_CONFIG.format(folder=self.folder, port=self.port))
        # The `ssh` on this PATH reads that file in place of the developer's own.
        (self.folder / "bin").mkdir()
        write_script(self.folder / "bin/ssh", f'exec {shlex.join([shutil.which("ssh"), "-F", str(config)])} "$@"')
        self.path = f"{self.folder / 'bin'}:{os.environ['PATH']}"

    def serve(self):
        environment = {
            "LD_PRELOAD": "libnss_wrapper.so",
            "NSS_WRAPPER_PASSWD": self.folder / "passwd",
            "NSS_WRAPPER_GROUP": self.folder / "group",
        }
        command = [self.folder / "sshd", "-i", "-e", "-f", self.folder / "sshd_config"]
        with contextlib.suppress(OSError):
            while True:
                stream, _ = self.listener.accept()
                sshd = subprocess.Popen(command, stdin=stream, stdout=stream, env=environment, **self.user)
                self.connections.append((stream, sshd))

    def set_login_script(self, text):
        (self.home / ".bashrc").write_text(text)

    def list_processes(self):
        """The folders under /proc of the programs that the account runs."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if (process / "cwd").readlink() == self.home:
                    found.append(process)
        return found

    def list_files(self):
        return [path for folder in (self.home, self.temporary) for path in folder.iterdir() if path.name != ".bashrc"]

    def cut_connections(self):
        for stream, _ in self.connections:
            with contextlib.suppress(OSError):
                stream.shutdown(socket.SHUT_RDWR)

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.thread.join()
        self.listener.close()
        self.cut_connections()
        for stream, sshd in self.connections:
            stream.close()
            sshd.wait(timeout=60)
