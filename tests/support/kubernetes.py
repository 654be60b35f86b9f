"""A real Kubernetes control plane on loopback. It has no node, so no pod ever starts."""

import json
import secrets
import ssl
import subprocess
import urllib.request
from contextlib import ExitStack, contextmanager, suppress

from factionwatch.tools.kafka.local_broker import free_port
from support import eventually
from support.deploy import output_of, program


class ControlPlane:
    def __init__(self, folder):
        self.port, self.token = free_port(), secrets.token_hex(16)
        self.kubeconfig, self._certificate = folder / "kubeconfig", folder / "certificate.pem"
        self._server = f"https://127.0.0.1:{self.port}"
        cluster = {"server": self._server, "certificate-authority": str(self._certificate)}
        settings = {
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": self.token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        self.kubeconfig.touch(0o600)
        self.kubeconfig.write_text(json.dumps(settings))

    def helm(self, *arguments):
        return output_of("helm", "--kubeconfig", self.kubeconfig, *arguments)

    def request(self, path, method="GET"):
        """The object at the path, or None if there is none or the server is still starting."""
        headers = {"Authorization": f"Bearer {self.token}"}
        request = urllib.request.Request(self._server + path, headers=headers, method=method)
        trust = ssl.create_default_context(cafile=self._certificate)
        with suppress(OSError), urllib.request.urlopen(request, timeout=10, context=trust) as reply:
            return json.load(reply)
        return None


@contextmanager
def control_plane(folder):
    plane, store = ControlPlane(folder), f"http://127.0.0.1:{free_port()}"
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem -subj /CN=api"
    output_of("openssl", *request.split(), "-addext", "subjectAltName=IP:127.0.0.1", cwd=folder)
    (folder / "tokens").write_text(f"{plane.token},test,test,system:masters\n")
    with ExitStack() as stack, (folder / "log").open("wb") as log:

        def start(name, options):
            command = [program(name), *options.split()]
            process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
            stack.callback(process.wait)
            stack.callback(process.kill)

        def wait_for(path):
            eventually(lambda: plane.request(path), 90, (folder / "log").read_text)

        start(
            "etcd",
            f"""--listen-client-urls={store} --advertise-client-urls={store} --unsafe-no-fsync
            --listen-peer-urls=http://127.0.0.1:{free_port()}""",
        )
        start(
            "kube-apiserver",
            f"""--etcd-servers={store} --bind-address=127.0.0.1 --secure-port={plane.port}
            --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --token-auth-file=tokens
            --tls-cert-file=certificate.pem --tls-private-key-file=key.pem
            --authorization-mode=RBAC --service-cluster-ip-range=10.0.0.0/24
            --service-account-issuer=test --service-account-key-file=key.pem
            --service-account-signing-key-file=key.pem""",
        )
        wait_for("/api/v1/namespaces/default")
        start(
            "kube-controller-manager",
            """--kubeconfig=kubeconfig --secure-port=0 --leader-elect=false
            --controllers=statefulset,serviceaccount,garbagecollector""",
        )
        wait_for("/api/v1/namespaces/default/serviceaccounts/default")
        yield plane
