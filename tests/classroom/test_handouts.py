import nbformat

from cgplib.classroom.handouts import notebooks_in
from cgplib.papers import folders


def files(folder):
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def test_only_missing_notebooks_are_copied(originals, tmp_path, capsys):
    folder = notebooks_in(tmp_path / "my course")
    copies = ["00_start_here.ipynb", "classroom/lesson.ipynb", "walker_miller/parity.ipynb"]
    assert files(folder) == copies
    (folder / copies[0]).unlink()
    (folder / copies[1]).write_text("my answers")
    notebooks_in(folder)
    assert files(folder) == copies
    assert (folder / copies[1]).read_text() == "my answers"
    assert "Kept 1 that differ" in capsys.readouterr().out


def test_lessons_alone_are_handed_out_without_their_outputs(originals, tmp_path):
    names = "classroom/lesson.ipynb", "00_start_here.ipynb"
    for name in names:
        notebook = nbformat.read(originals / name, 4)
        notebook.cells[0].outputs = [nbformat.v4.new_output("stream", text="the answer")]
        nbformat.write(notebook, originals / name)
    folder = notebooks_in(tmp_path / "mine")
    assert ["the answer" in (folder / name).read_text() for name in names] == [False, True]


def test_a_study_opens_in_place(tmp_path, monkeypatch):
    (tmp_path / "study.toml").touch()
    monkeypatch.chdir(tmp_path)
    assert notebooks_in(None) == tmp_path.resolve()


def test_a_checkout_opens_in_place_and_an_installation_on_a_copy(originals, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert notebooks_in(None) == originals
    monkeypatch.setattr(folders, "in_checkout", lambda: False)
    assert notebooks_in(None) == tmp_path.resolve() / "cgplib-notebooks"
