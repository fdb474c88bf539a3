import pytest

from support.hub import OFFER, FakeHub
from ustav.core.models.builtin.download import bytes_on_disk, download
from ustav.core.notices.models import DownloadDamaged, DownloadFailed, DownloadNoSpace
from ustav.core.notices.notice import Problem

CONTENT = bytes(range(256)) * 1000


@pytest.fixture
def hub(monkeypatch):
    with FakeHub(CONTENT) as server:
        monkeypatch.setenv("HF_ENDPOINT", server.origin)
        yield server


async def fails():
    with pytest.raises(Problem) as raised:
        await download(OFFER, lambda _: None)
    assert not OFFER.path.exists()
    return type(raised.value.notice)


@pytest.mark.parametrize(("takes_ranges", "resumed_at"), [(True, len(CONTENT) // 2), (False, 0)])
async def test_a_broken_download_goes_on(hub, takes_ranges, resumed_at):
    hub.drops, hub.takes_ranges = True, takes_ranges
    assert await fails() is DownloadFailed
    hub.drops, stages = False, []
    await download(OFFER, lambda progress: stages.append(progress.stage))
    assert hub.starts[:2] == [0, resumed_at] and bool(hub.starts[-1]) == takes_ranges
    assert OFFER.path.read_bytes() == CONTENT
    assert (stages[0], stages[-1], bytes_on_disk(OFFER)) == ("fetching", "checking", 0)


async def test_a_download_that_drops_goes_on_by_itself(hub):
    def mend(_):
        hub.drops = len(hub.starts) < 5

    hub.drops = True
    await download(OFFER, mend)
    assert (
        OFFER.path.read_bytes() == CONTENT and len(hub.starts) >= 5 and hub.starts == sorted(set(hub.starts))
    )


async def test_a_file_replaced_on_the_hub_starts_over(hub):
    hub.drops = True
    await fails()
    hub.content, hub.drops = CONTENT[::-1], False
    await download(OFFER, lambda _: None)
    assert (hub.starts[-1], OFFER.path.read_bytes(), bytes_on_disk(OFFER)) == (0, CONTENT[::-1], 0)


async def test_a_wrong_hash_deletes_the_download(hub):
    hub.served = CONTENT[::-1]
    assert (await fails(), bytes_on_disk(OFFER)) == (DownloadDamaged, 0)


async def test_too_little_space_is_found_before_anything_is_fetched(hub):
    hub.size = 10**18
    assert (await fails(), hub.starts) == (DownloadNoSpace, [])


async def test_no_connection_is_reported():
    assert await fails() is DownloadFailed
