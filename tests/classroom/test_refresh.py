import nbformat

from cgplib.classroom.refresh import refresh, without_study


def test_outputs_are_stored_and_a_failing_notebook_is_left_alone(originals, capsys):
    start, lesson = without_study()
    before = lesson.read_bytes()
    assert not refresh([lesson, start])
    assert nbformat.read(start, 4).cells[0].outputs[0].data["text/plain"] == "42"
    assert lesson.read_bytes() == before
    assert "classroom/lesson: FAILED: ZeroDivisionError" in capsys.readouterr().out


def test_a_notebook_saved_meanwhile_is_kept(originals):
    path = originals / "00_start_here.ipynb"
    notebook = nbformat.read(path, 4)
    notebook.cells[0].source = f"open({path.name!r}, 'w').write('mine')"
    nbformat.write(notebook, path)
    assert not refresh([path])
    assert path.read_text() == "mine"
