"""The Debian package, made from the build folder."""

from harness.programs import ROOT, run


def build_package(folder):
    """Makes the package in `folder`, and unpacks it in folder/root and folder/control."""
    run(ROOT / "cli/packaging/build-deb", folder, env={"REGENT_SKIP_BUILD": 1})
    (package,) = folder.glob("regent_*.deb")
    run("dpkg-deb", "--extract", package, folder / "root")
    run("dpkg-deb", "--control", package, folder / "control")
    return package
