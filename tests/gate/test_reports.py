"""The report formats, read back by libraries that we did not write."""

import json
import re
from pathlib import Path
from urllib.parse import unquote

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options
from junitparser import JUnitXml
from sarif.loader import load_sarif_file
from scratch import BINARY, ID, REQUIRED, Repository, record

OUR_TAGS = {"h2", "h3", "p", "table", "thead", "tbody", "tr", "th", "td", "strong", "ul", "li", "code"}
MARKUP = [
    "<img src=x> <!-- &lt; ]]>",
    "`<b>` ``<i>`` ``` <u>",
    "` [link](https://example.invalid) ![image](x) www.example.invalid a@example.invalid `",
    "`w``ww.example.invalid https:``//example.invalid`",
    "` *a* **b** _c_ ~~d~~ \\` <b> | `",
    "\n# heading\n```\n<b>\x1b[31m\x00\uffff",
]


@pytest.fixture
def repository(tmp_path: Path) -> Repository:
    repository = Repository.create(tmp_path / "repository")
    repository.commit({"my events/order.avsc": record(ID), "user.avsc": record(ID, REQUIRED, name="User")})
    repository.write({"my events/order.avsc": record(ID, REQUIRED), "user.avsc": record(ID, name="User")})
    return repository


def report(repository: Repository, output_format: str) -> Path:
    path = repository.root.parent / f"report.{output_format}"
    done = repository.run(BINARY, "check", f"--output={output_format}={path}")
    assert done.returncode == 1, done.stderr
    return path


def add_breaks_that_quote(repository: Repository, text: str) -> None:
    """Puts `text` in a file's name, and in a property's name, whence it reaches messages, witnesses and fixes."""
    name = re.sub("[/\0]", "", text) + ".schema.json"
    schema = {"$schema": "http://json-schema.org/draft-07/schema#", "properties": {text: {"type": "string"}}}
    repository.commit({name: json.dumps(schema, indent=2)})
    repository.write({name: json.dumps(schema | {"required": [text]}, indent=2)})


def test_sarif(repository: Repository) -> None:
    log = load_sarif_file(str(report(repository, "sarif")))
    assert log.get_distinct_tool_names() == ["schemaward"]
    assert [(unquote(own["Location"]), own["Line"], own["Severity"], own["Code"]) for own in log.get_records()] == [
        ("my events/order.avsc", 3, "error", "avro/writer-missing-reader-field"),
        ("user.avsc", 1, "warning", "avro/reader-missing-writer-field"),
    ]


def test_junit(repository: Repository) -> None:
    (suite,) = JUnitXml.fromfile(str(report(repository, "junit")))
    assert (suite.tests, suite.failures) == (3, 1)
    assert [(case.classname, [failure.type for failure in case.result]) for case in suite] == [
        ("my events/order.avsc", ["avro/writer-missing-reader-field"]),
        ("user.avsc", []),
        ("schemaward", []),
    ]


@pytest.mark.parametrize("text", MARKUP)
def test_junit_keeps_schema_text_as_text(repository: Repository, text: str) -> None:
    add_breaks_that_quote(repository, text)
    (suite,) = JUnitXml.fromfile(str(report(repository, "junit")))
    assert [len(case.result) for case in suite] == [1, 0]


@pytest.mark.parametrize("text", MARKUP)
def test_markdown_keeps_schema_text_as_text(repository: Repository, text: str) -> None:
    add_breaks_that_quote(repository, text)
    markdown = report(repository, "markdown").read_text()
    html = cmarkgfm.github_flavored_markdown_to_html(markdown, options=Options.CMARK_OPT_UNSAFE)
    tags = re.findall(r"<([^/][^ >]*)", html)
    assert set(tags) - {"pre"} == OUR_TAGS, markdown
    assert [tags.count(tag) for tag in ("h2", "h3", "td", "strong")] == [1, 2, 5, 1], markdown
    assert "<strong>incompatible</strong>" in html
