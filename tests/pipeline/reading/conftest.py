import pickle
from typing import NamedTuple

import pytest

from pipeline.reading import units
from pipeline.reading.articles import read_unit
from pipeline.reading.options import ReadOptions
from pipeline.reading.planning import plan


class Read(NamedTuple):
    articles: list[dict]
    rejects: list[dict]
    plan: object

    def column(self, name):
        return [article[name] for article in self.articles]

    @property
    def reasons(self):
        return [(reject["record"], reject["reason"]) for reject in self.rejects]


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Plan and read inputs as the job does, checking that every record is accounted for."""

    def read(*inputs, work=None, exclude=None, unit_bytes=units.UNIT_BYTES, **options):
        work = work or tmp_path_factory.mktemp("work")
        articles, rejects = [], []
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(units, "UNIT_BYTES", unit_bytes)
            planned = plan(inputs, ReadOptions(**options), str(work), exclude=exclude)
            planned.stage(planned.units)
            for unit in pickle.loads(pickle.dumps(planned.units)):
                for batch in read_unit(unit):
                    batch.articles.validate(full=True)
                    articles += batch.articles.to_pylist()
                    rejects += batch.rejects.to_pylist()
        assert len(articles) + len(rejects) == planned.records
        return Read(articles, rejects, planned)

    return read


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write
