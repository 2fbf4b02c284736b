"""Converts small files without a process for each."""

import pytest

from durula.cli.files.chunk import Layout
from durula.cli.files.convert import Converter
from durula.cli.files.formats import chunks_of, encoding_as, output_format
from durula.normalizer import Normalizer


@pytest.fixture(scope="session")
def convert(tmp_path_factory):
    """Do what `durula normalize` does with files of these contents. Give the output, and the bad rows' numbers."""
    normalizer, folder = Normalizer.load(), tmp_path_factory.mktemp("files")

    def run(*contents, extension="csv", output="out", **changes):
        paths = [folder / f"{number}.{extension}" for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        layout = Layout(max_text_length=100, **changes)
        written = output_format(paths, folder / output, layout)
        data, bad_rows = bytearray(), []
        with encoding_as(written, data.extend) as put:
            for rows, tally in map(Converter(normalizer, layout.writes == "records"), chunks_of(paths, layout, print)):
                put(rows)
                bad_rows += [int(row.where.split()[-1]) for row in tally.bad_rows]
        return bytes(data) if written == "parquet" else data.decode(), bad_rows

    return run
