"""A real Dovecot on loopback, with its own certificate authority."""

import grp
import os
import pwd
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import trustme

from tests.support.mail import ME
from tests.support.processes import eventually, free_port, is_listening, needed, running

PASSWORD = 'pä"ss word'
CONFIGURATION = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
ssl = {ssl}
ssl_cert = <{folder}/server.pem
ssl_key = <{folder}/server.pem
auth_failure_delay = 0
first_valid_uid = 1
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
mail_location = maildir:~/Maildir
namespace inbox {{
  inbox = yes
  mailbox Postausgang {{
    special_use = \\Sent
  }}
}}
passdb {{
  driver = passwd-file
  args = {folder}/passwd
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/home
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
"""


class Dovecot:
    def __init__(self, folder, ssl):
        self.folder, self.maildir, self.ca = folder, folder / "home/Maildir", folder / "ca.pem"
        self.port, self.tls_port = free_port(), free_port()
        self.url, self.starttls_url = f"imaps://{ME}@127.0.0.1:{self.tls_port}", f"imap://{ME}@127.0.0.1:{self.port}"
        self.user = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.ca)
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
        (folder / "passwd").write_text(f"{ME}:{{PLAIN}}{PASSWORD}\n")
        names = {"user": self.user.pw_name, "group": grp.getgrgid(self.user.pw_gid).gr_name}
        (folder / "conf").write_text(CONFIGURATION.format(**vars(self) | names, ssl=ssl))
        self.maildir.mkdir(parents=True)
        folder.chmod(0o755)
        self.own()

    def own(self):
        """Call after putting files in the Maildir."""
        subprocess.run(["chown", "-R", str(self.user.pw_uid), self.folder / "home"], check=True)


@contextmanager
def dovecot(ssl="yes"):
    program = needed("dovecot", "dovecot-imapd")
    with tempfile.TemporaryDirectory() as folder:
        server = Dovecot(Path(folder), ssl)
        with running([program, "-F", "-c", server.folder / "conf"]):
            eventually(lambda: is_listening(server.port))
            yield server
