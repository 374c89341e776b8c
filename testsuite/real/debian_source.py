"""The sources of packages that Debian does not also ship as binary `-source` packages."""

from pathlib import Path

from workshop import HERE, WORK, emptied, require, run

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def source_list() -> str:
    """The Debian mirrors that this machine installs from, as lines that ask for sources."""
    line = f"deb-src [signed-by={KEYRING}] $(REPO_URI) $(RELEASE) main"
    listed = run(["apt-get", "indextargets", "--format", line, "Label: Debian"], HERE)
    require(listed, "apt knows no Debian mirror; run apt-get update")
    return "\n".join(sorted(set(listed.splitlines()))) + "\n"


def fetched(package: str) -> Path:
    """Fetches once. apt gets lists of its own, so this needs no root and changes no setting."""
    tree = WORK / "sources" / package
    if tree.exists():
        return tree
    folder = emptied(WORK / "sources/apt")
    (folder / "lists/partial").mkdir(parents=True)
    (folder / "sources.list").write_text(source_list())
    apt = ["apt-get", "-qq", f"-oDir::Etc::SourceList={folder}/sources.list",
           "-oDir::Etc::SourceParts=-", f"-oDir::State::Lists={folder}/lists",
           f"-oDir::Cache={folder}/cache"]
    run([*apt, "update"], folder)
    run([*apt, "source", package], folder)
    next(folder.glob(f"{package}-*/")).rename(tree)
    emptied(folder).rmdir()
    return tree
