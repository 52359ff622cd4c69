"""make install, and the set-up that the scripts share. .ci/packages tests the package and the archive."""

import os
import shutil
from pathlib import Path

import pytest

from support import ROOT
from support import events as ev
from support.binary import BINARY


def test_install_and_uninstall(tfev):
    stage = Path("a stage").resolve()
    # --old-file keeps make from rebuilding the binary under test with other flags.
    make = f"make -C '{ROOT}' BUILD={BINARY.parent} --old-file={BINARY} DESTDIR='{stage}' PREFIX=/opt/x"
    tfev.shell(f"{make} install")

    manual = {f"share/man/man{page.suffix[1:]}/{page.name}" for page in ROOT.glob("man/*")}
    assert "share/man/man1/tfev.1" in manual
    assert set(ev.snapshot(stage / "opt/x")) == manual | {
        "bin/tfev",
        "share/bash-completion/completions/tfev",
        "share/zsh/site-functions/_tfev",
        "share/fish/vendor_completions.d/tfev.fish",
    }
    assert tfev.shell(f"'{stage}/opt/x/bin/tfev' --version").out.startswith("tfev ")

    (stage / "opt/x/bin/other").write_bytes(b"not ours")
    tfev.shell(f"{make} uninstall")
    assert ev.snapshot(stage) == {"opt/x/bin/other": b"not ours"}


class TestSetUp:
    """With a PATH that has no real package manager on it."""

    SCRIPT = (
        f"PATH=$PWD/bin; . '{ROOT}/scripts/dev/setup.sh'; want_program env; want_program absent its-package"
    )

    @staticmethod
    def fake(program, body):
        path = Path("bin", program)
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)

    @pytest.fixture(autouse=True)
    def bare_system(self, own_directory):
        Path("bin").mkdir()
        for program in ["env", "cat", "awk"]:
            os.symlink(shutil.which(program), f"bin/{program}")

    @pytest.mark.parametrize("user, through_sudo", [(0, False), (1000, True)])
    def test_what_is_missing_is_installed_and_named(self, tfev, user, through_sudo):
        self.fake("id", f"echo {user}")
        self.fake("apt-get", 'echo "apt-get $*"')
        self.fake("sudo", 'echo sudo; "$@"')
        result = tfev.shell(f"{self.SCRIPT}; install_missing")
        assert result.lines[-1].endswith("install --no-install-recommends its-package")
        assert ("sudo" in result.lines) == through_sudo
        assert "Missing: absent." in result.err

    @pytest.mark.parametrize("apt_status", [0, 100])
    def test_an_optional_library_is_installed_if_it_can_be(self, tfev, apt_status):
        self.fake("id", "echo 0")
        self.fake("apt-get", f'echo "apt-get $*"; exit {apt_status}')
        script = self.SCRIPT.replace("want_program absent", "want_optional_library absent")
        result = tfev.shell(f"{script}; install_missing")
        assert result.lines[-1].endswith("install --no-install-recommends its-package")
        assert ("Going on without" in result.err) == bool(apt_status)

    def test_without_apt_it_is_only_named(self, tfev):
        failure = tfev.shell(f"{self.SCRIPT}; install_missing", status=1)
        assert "Missing: absent." in failure.err and "apt-get install its-package" in failure.err

    @pytest.mark.parametrize(
        "manager, command",
        [
            ("dnf", "dnf install its-package protobuf-c-compiler protobuf-c-devel glibc-devel libyaml-devel"),
            ("apk", "apk add its-package protobuf-c-compiler protobuf-c-dev musl-dev yaml-dev"),
            ("brew", "brew install its-package protobuf-c libyaml"),
        ],
    )
    def test_another_package_manager_gets_its_own_names_and_is_not_run(self, tfev, manager, command):
        self.fake(manager, "echo it ran")
        wants = "want more 'protobuf-c-compiler libprotobuf-c-dev libc6-dev' false"
        wants += "; want_optional_library yaml libyaml-dev"
        failure = tfev.shell(f"{self.SCRIPT}; {wants}; install_missing", status=1)
        assert (failure.err.splitlines()[-1].strip(), failure.out) == (command, "")

    @pytest.mark.parametrize(
        "programs, status", [("protoc-c", 0), ("protoc protoc-gen-c", 0), ("protoc", 1), ("protoc-gen-c", 1)]
    )
    def test_either_compiler_of_protos_will_do(self, tfev, programs, status):
        for program in programs.split():
            self.fake(program, "")
        tfev.shell(f"{self.SCRIPT}; can_compile_protos", status=status)
