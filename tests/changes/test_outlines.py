"""What holds for the outline of any text, however broken."""

from hypothesis import given
from hypothesis import strategies as st

from changes.grown import FILES
from storyd.analysis.graph.compare import OutlineDifference, compare
from storyd.analysis.graph.files import read_outline, read_requests, real_requests

SOURCES = [
    *FILES.items(),
    ("a.vue", "<script setup>import x from './x';</script><template><img src='./a.png'></template><style>a{}</style>"),
    ("a.mdx", "import { a } from './a';\n\n# Title\n\n```js\nimport './no';\n```\n"),
    ("a.scss", "@use './a' as b; // c\na { b: url('d.png'); }"),
    ("a.ts", "import x = require('./x'); export = class { static a = new URL('./b', import.meta.url) };"),
]
PIECES = [*"{}()[]<>'\"`;,.=*/\\\n é", "import", "require(", "export ", "/*", "${", "@", "<a", "...", "import.meta."]


@st.composite
def damaged_files(draw):
    path, text = draw(st.sampled_from(SOURCES))
    for _ in range(draw(st.integers(0, 3))):
        start = draw(st.integers(0, len(text)))
        text = text[:start] + draw(st.sampled_from(PIECES)) + text[start + draw(st.integers(0, 5)) :]
    return path, text


@given(damaged_files())
def test_a_file_does_not_differ_from_itself(file):
    assert compare(*(read_outline(*file, fingerprints=True) for _ in range(2))) == OutlineDifference()


@given(damaged_files())
def test_the_quick_scan_misses_no_request(file):
    outline = read_outline(*file)
    assert outline.is_suspect or set(outline.requests) <= set(read_requests(*file))


@given(damaged_files(), st.booleans())
def test_a_scanned_request_is_real_just_if_the_outline_has_it(file, drops_imports):
    real = read_outline(*file, drops_imports=drops_imports).requests
    for request in read_requests(*file):
        assert bool(real_requests(*file, (request,), drops_imports=drops_imports)) == (request in real)
