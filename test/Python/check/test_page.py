"""`report.html()`: its markup, and what Chromium makes of it."""

import html
import itertools
import json
import math
import re
import shutil
import subprocess
from html.parser import HTMLParser

import named_mlir as nm
import pytest
from named_mlir._check.report import (
    Finding,
    Loss,
    ModuleCall,
    Note,
    Report,
    TensorNames,
)

HOSTILE = "\"'></style></title><img/id=injected><script>document.title=1</script>&lt;"
NAMES = "batch", "seq", "embed", "head", "depth", "key", "label", "group"


def tensor(*names, label=""):
    return TensorNames(label, names, tuple(range(2, 2 + len(names))))


def make_report(findings=(), modules=(), losses=(), remarks=(), coverage=0.5):
    return Report([*findings], [], coverage, [*modules], [*losses], [*remarks], str)


def make_finding(message="", module=""):
    return Finding("error", "clash", message, "missing.py", 1, (), module)


def make_stack(layers, **parts):
    """Equal layers, of more rows than start unfolded."""
    x = tensor(*NAMES), tensor("(batch seq)", "embed.0", None)
    modules = [ModuleCall("", "Model", 0, x, x)]
    for layer in [f"layers.{n}" for n in range(layers)]:
        modules.append(ModuleCall(layer, "Block", 1, x, x))
        modules.append(ModuleCall(f"{layer}.mlp", "MLP", 2, x, x))
        modules += [
            ModuleCall(f"{layer}.mlp.{c}", c, 3, x, x) for c in "abcdefghijklmn"
        ]
    return make_report(modules=modules, **parts)


@pytest.fixture
def hostile(tmp_path):
    """A report with `HOSTILE` in each place for text, after the name of that place."""
    path = tmp_path / "<img id=injected>.py"
    path.write_text("".join(f"line{n}{HOSTILE}\n" for n in range(1, 10)))
    file, module = str(path), f"module{HOSTILE}"
    x = (tensor(f"dim{HOSTILE}", label=f"label{HOSTILE}"),)
    notes = (Note("cause", f"note{HOSTILE}", file, 8),)
    message = f"message{HOSTILE} 'seq' `code{HOSTILE}`"
    return make_report(
        [Finding("error", f"rule{HOSTILE}", message, file, 2, notes, module)],
        [ModuleCall("", f"kind{HOSTILE}", 0, x, x), ModuleCall(module, "M", 1, x, x)],
        [Loss(f"op{HOSTILE}", file, 9, module)],
        [f"remark{HOSTILE}"],
    )


class Markup(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += "" if self.lasttag == "style" else data

    def list_values(self, key):
        return [attributes[key] for _, attributes in self.tags if key in attributes]


def list_chips(markup):
    """The factors of each chip."""
    chips = re.findall(r'<span class="dim">(.*?)</span>', markup)
    return [re.findall(r"<b[^>]*>(.*?)</b>", chip) for chip in chips]


@pytest.mark.parametrize("render", [Report.html, Report._repr_html_])
def test_what_users_wrote_stays_text(hostile, render):
    page = Markup(render(hostile))
    places = (
        "line1 line2 line8 line9 module dim label note message code rule kind op remark"
    )
    assert [x for x in places.split() if x + HOSTILE not in page.text] == []
    assert "<img id=injected>.py:2" in page.text
    assert not {"img", "script"} & {tag for tag, _ in page.tags}


def test_the_page_needs_nothing_else(hostile):
    markup = hostile.html()
    page = Markup(markup)
    assert {key for _, attributes in page.tags for key in attributes} <= {
        *("charset", "class", "content", "href", "http-equiv", "id", "lang", "name"),
        *("open", "style", "title"),
    }
    links = set(page.list_values("href"))
    assert links and links <= {f"#{x}" for x in page.list_values("id")}
    assert not re.search(r"url\(|@import|https?:", markup)
    assert "default-src 'none'" in page.list_values("content")[0]


def test_any_encoding_can_write_the_page():
    x = (tensor("größe", "批", label="\udc80"),)
    markup = make_report(modules=[ModuleCall("", "Модель", 0, x, ())]).html()
    assert markup.isascii()
    assert all(word in Markup(markup).text for word in ("größe", "批", "Модель"))


@pytest.mark.parametrize(
    ("message", "chips"),
    [
        ("matches 'a' with '(b c.0)'", [["a"], ["b", "c.0"]]),
        ("operand ('a', '(* b)', None) or ('c',)", [["a"], ["*", "b"], ["*"], ["c"]]),
        ("its result is [a, (b c), *]", [["a"], ["b", "c"], ["*"]]),
        ("the mask's, add()'s, `x['a']`, `x[i]` and [2, 3]", []),
    ],
)
def test_names_in_a_message_are_chips(message, chips):
    assert list_chips(make_report([make_finding(message)]).html()) == chips


def test_a_real_check_shows_its_line_and_names(monkeypatch, request):
    monkeypatch.chdir(request.path.parent)

    def normalize(counts):
        return counts / counts.sum(1)

    report = nm.check(normalize, (nm.randn(4, 4),), names=["actual predicted"])
    markup = report.html()
    text = Markup(markup).text
    assert "return counts / counts.sum(1)" in text and "1 error" in text
    assert f">test_page.py:{report.findings[0].line}<" in markup
    assert ["actual"] in list_chips(markup) and markup == report.html()


@pytest.mark.parametrize(("coverage", "state"), [(0.999, "clean"), (0, "empty")])
def test_a_report_is_clean_only_if_it_followed_dims(coverage, state):
    page = Markup(make_report(coverage=coverage).html())
    assert ("header", {"class": state}) in page.tags and "No findings" in page.text
    assert page.list_values("style") == [f"width:{int(100 * coverage)}%"]


def test_layers_and_their_losses_fold():
    losses = [Loss("fft", "missing.py", 1, f"layers.{n}.mlp") for n in range(1, 80)]
    markup = make_stack(80, losses=losses).html()
    text = Markup(markup).text
    assert len(markup) < 1.05 * len(make_stack(1).html())
    assert text.count("\xd780") == text.count("missing.py:1") == 1
    assert "names lost at fft in 79 of 80" in text and "and 76 more" in text


def test_two_fragments_share_no_id(hostile):
    first, second = (Markup(hostile._repr_html_()).list_values("id") for _ in range(2))
    assert first and not set(first) & set(second)


#: The page forbids scripts, so one in a page around it takes the measurements.
HARNESS = """<!doctype html><body><script>
function measure(frame) {
  const page = frame.contentDocument, all = x => [...page.querySelectorAll(x)];
  const style = x => frame.contentWindow.getComputedStyle(x);
  const canvas = document.createElement("canvas").getContext("2d");
  const rgb = color => {
    canvas.fillStyle = color;
    canvas.fillRect(0, 0, 1, 1);
    return [...canvas.getImageData(0, 0, 1, 1).data].slice(0, 3);
  };
  document.body.textContent = JSON.stringify(%s);
}
</script><iframe width=%d height=600 onload="measure(this)" srcdoc="%s"></iframe>"""


@pytest.fixture
def browse(tmp_path):
    """Gives the value of a JavaScript expression about a page."""
    if not shutil.which("chromium"):
        pytest.skip("needs Chromium")

    def browse(markup, expression, width=1100, is_dark=False):
        path = tmp_path / "harness.html"
        path.write_text(HARNESS % (expression, width, html.escape(markup)))
        command = [
            *(
                "chromium",
                "--headless",
                "--no-sandbox",
                "--disable-background-networking",
            ),
            f"--user-data-dir={tmp_path / 'profile'}",
            f"--blink-settings=preferredColorScheme={int(not is_dark)}",
            *("--dump-dom", path.as_uri()),
        ]
        done = subprocess.run(command, capture_output=True, check=True, timeout=120)
        return json.loads(Markup(done.stdout.decode()).text)

    return browse


@pytest.mark.full
def test_chromium_finds_no_injected_element(browse, hostile):
    expression = "[all('#injected, img, script').length, page.body.innerText]"
    injected, text = browse(hostile.html(), expression)
    assert injected == 0 and f"line2{HOSTILE}" in text and f"module{HOSTILE}" in text


def get_luminance(color):
    linear = [((x / 255 + 0.055) / 1.055) ** 2.4 for x in color]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.full
@pytest.mark.parametrize("is_dark", [False, True])
def test_each_name_has_one_readable_color(browse, is_dark):
    more = [f"n{n}" for n in range(8)]
    finding = make_finding(f"matches 'seq' with '(embed.1 *)' of [{', '.join(more)}]")
    paper, chips = browse(
        make_stack(1, findings=[finding]).html(),
        "[rgb(style(page.body).backgroundColor), all('.dim b').map("
        "x => [x.textContent, rgb(style(x).backgroundColor), rgb(style(x).color)])]",
        is_dark=is_dark,
    )
    assert (get_luminance(paper) < 0.5) == is_dark
    colors = {}
    for name, fill, ink in chips:
        assert colors.setdefault(name.split(".")[0], fill) == fill, name
        low, high = sorted(map(get_luminance, (fill, ink)))
        assert (high + 0.05) / (low + 0.05) >= 4.5, name  # WCAG's level AA.
    assert set(colors) == {*NAMES, *more, "*"}
    assert max(colors["*"]) - min(colors["*"]) < 20
    for a, b in itertools.combinations(colors, 2):
        assert math.dist(colors[a], colors[b]) > 25, (a, b)


@pytest.mark.full
@pytest.mark.parametrize("width", [320, 1100])
def test_the_marked_module_is_visible_and_nothing_overflows(browse, width):
    finding = make_finding("long" * 50, "layers.40.mlp.c")
    rows, overflows = browse(
        make_stack(80, findings=[finding]).html(),
        "[all('.call[id]').map(x => [x.firstChild.title, x.checkVisibility(),"
        "style(x).backgroundColor, '#' + x.id == all('.card a')[0].getAttribute('href')]),"
        "all('html, .tree, .call, .card').filter(x => x.scrollWidth > x.clientWidth).length]",
        width,
    )
    [(path, is_visible, fill, _)] = [row for row in rows if row[3]]
    assert path == finding.module and is_visible and overflows == 0
    assert [row[0] for row in rows if row[2] == fill] == [path]
    assert not all(row[1] for row in rows)


@pytest.mark.full
def test_a_fragment_leaves_its_host_alone(browse, hostile):
    host = '<!doctype html><div id=host class="card error"><h1>a</h1><code class=dim>b</code></div>'
    expression = (
        "all('#host, #host *').map(x => [...style(x)]"
        ".filter(k => !/width|inline-size|origin/.test(k))"
        ".map(k => k + ':' + style(x).getPropertyValue(k)))"
    )
    alone = browse(host, expression)
    assert len(alone) == 3 and browse(host + hostile._repr_html_(), expression) == alone
