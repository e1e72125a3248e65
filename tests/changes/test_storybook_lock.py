"""Which `storybook.lock` is removed. The tests of `stories diff` and `test run` show it with a real Storybook."""

from datetime import UTC, datetime

from storyd.workspace.storybook_lock import NewLock


def write_lock(folder, first_seen):
    path = folder / "storybook.lock"
    path.write_text(f'// A comment\n{{"firstSeen": {{"at": "{first_seen:%Y-%m-%dT%H:%M:%SZ}"}}}}', encoding="utf-8")
    return path


def test_one_that_records_an_earlier_start_stays(tmp_path):
    new_lock = NewLock(str(tmp_path))
    pulled = write_lock(tmp_path, datetime(2020, 1, 1, tzinfo=UTC))
    new_lock.remove()
    assert pulled.exists()


def test_that_of_our_start_goes_and_that_of_a_later_one_stays(tmp_path):
    new_lock = NewLock(str(tmp_path))
    for should_stay in (False, True):
        path = write_lock(tmp_path, datetime.now(UTC))
        new_lock.remove()
        assert path.exists() == should_stay
