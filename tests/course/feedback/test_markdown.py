"""Markdown and mathematics, as a student's feedback page and the formgrader show them."""

import base64
import json
import re
import shutil

import pytest
from bs4 import BeautifulSoup
from hypothesis import example, given, settings
from hypothesis import strategies as st
from latex2mathml.converter import convert
from nbconvert.filters import markdown2html_mistune, strip_files_prefix

from autograder.checks.maths.text.macros import MAX_EXPANSION, Macros
from autograder.course.feedback.markdown import (
    MAX_MARKDOWN,
    for_formgrader,
    markdown,
)
from tests.classroom import QUIZ, cell, feedback, hand_in, mark, notebook

seeded = settings(max_examples=400, derandomize=True, deadline=None, database=None)


def parsed(html):
    return BeautifulSoup(str(html), "html.parser")


def shown(html):
    """The symbols of each formula."""
    return [re.sub(r"\s", "", math.text) for math in parsed(html).select("math")]


def formgrader(source):
    """The filters of the formgrader's template."""
    return parsed(strip_files_prefix(markdown2html_mistune(source)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("So $$a\n\n+ b$$ and $$c\n\n+ d$$", ["a+b", "c+d"]),
        (r"\(a_1*b_2*c\) and \[x\]", ["a1*b2*c", "x"]),
        (r"\\(a\\) and \\[x\\]", ["a", "x"]),
        ("\\[a\r\n\r\n+ b\\]", ["a+b"]),
        (r"$a<b$, $\text{a<b}$, $[A](x)$, $\left[a\right](x)$", ["a<b", "a<b", "[A](x)", "[a](x)"]),
        (r"$\text{if $x_{1}>0$ then} y$", ["ifx1>0theny"]),
        (r"$\text{5%, 6\%} x$", ["5%,6%x"]),
        ("$$a % why\n+ b$$", ["a+b"]),
        ("$a$$b$", ["a", "b"]),
        ("1. So\n   $$\n   a\n\n   + b\n   $$\n2. $c$", ["a+b", "c"]),
        ("> So $$a\n> > b\n>\n> + c$$", ["a>b+c"]),
        ("| a | b |\n|-|-|\n| $|x|$ | $y$ |", ["|x|", "y"]),
        ("`$a` and $b$ and ``c` $``", ["b"]),
        ("- a\n  ~~~\n  $$\n  ~~~\n\n$$b$$\n```\n$$c$$\n```", ["b"]),
        ("So\n\n    $a$\n\n$b$", ["b"]),
        (r"\$5 and \$6 buy $x$", ["x"]),
        ("5$ alone\n\nthen $x$", ["x"]),
        ("A stray $$\n\nthen $$x$$ and $$y$$", ["x", "y"]),
        ("@@0@@ $x$ @@$y$", ["x", "y"]),
        (r"$\mathbb R \mathbf{Ax} \boldsymbol\theta \mathcal L$", ["ℝ𝐀𝐱𝜽ℒ"]),
    ],
)
def test_formulas_are_found_and_typeset(text, expected):
    assert shown(markdown(text)) == expected


@pytest.mark.parametrize(
    "text", ["5$ alone", "@@0@@ and @@1@@", "[A](x)", "<b>a</b>", r"\begin{x}"]
)
def test_what_is_no_formula_stays_as_typed(text):
    assert parsed(markdown(text)).text.strip() == text
    assert formgrader(for_formgrader(text, {})).text.strip() == text


def test_code_keeps_its_dollars_and_mathjax_cannot_pair_escaped_ones():
    page = formgrader(for_formgrader("`$a$` \\$5 \\$6\n\n    $b<c$\n\n```\n$$d\n\ne$$\n```", {}))
    assert [code.text.strip() for code in page.select("code")] == ["$a$", "$b<c$", "$$d\n\ne$$"]
    assert "$" not in "".join(page.p.find_all(string=True, recursive=False))


ENVIRONMENTS = "align align* aligned alignat eqnarray cases bmatrix array split gather"


@pytest.mark.parametrize("dollars", ["", "$$"])
@pytest.mark.parametrize("name", ENVIRONMENTS.split())
def test_an_environment_has_its_rows(name, dollars):
    columns = {"array": "{cc}", "alignat": "{1}"}.get(name, "")
    body = columns + r" a & b \label{x} \\[2pt]" + "\n\n c & d"
    text = rf"So {dollars}\begin{{{name}}}{body}\end{{{name}}}{dollars}"
    rows = parsed(markdown(text)).select("math[display=block] mtr")
    assert [row.text for row in rows] == ["ab", "cd"]


@pytest.mark.parametrize("name", ["bmatrix", "pmatrix", "vmatrix"])
def test_a_power_stands_on_a_whole_matrix(name):
    html = markdown(rf"$\begin{{{name}}}1 & 2\end{{{name}}}^T$")
    base, power = BeautifulSoup(html, "html.parser").msup.children
    assert len(base("mo")) == 2 and power.text == "T"


def test_the_bars_of_a_norm_stretch_only_on_request():
    assert markdown(r"$\lVert w \rVert^2$").count('stretchy="false"') == 2
    assert markdown(r"$\left\lVert w \right\rVert^2$").count('stretchy="true"') == 2


def test_environments_nest():
    inner = r"\begin{matrix}a\end{matrix}"
    text = rf"\begin{{equation}}\begin{{matrix}}{inner}&b\end{{matrix}}\end{{equation}}"
    assert shown(markdown(rf"{text} \begin{{matrix}}{inner}&c\end{{matrix}}")) == ["ab", "ac"]


@pytest.mark.parametrize(
    ("definitions", "use", "meaning"),
    [
        (r"\newcommand{\R}{\mathbb{R}}", r"\R^n \Rightarrow", r"\mathbb{R}^n \Rightarrow"),
        (r"\newcommand\f[2]{\frac{#2}{#1}}", r"\f{\f ab}{c}", r"\frac{c}{\frac{b}{a}}"),
        (r"\newcommand{\n}[2][2]{|#2|_{#1}}", r"\n{x} \n[1]{y}", "|x|_{2} |y|_{1}"),
        (r"\newcommand{\a}{x}\renewcommand{\a}{y}\providecommand{\a}{z}", r"\a", "y"),
        (r"\def\d#1#2{\partial#1/\partial#2}", r"\d fx", r"\partial f/\partial x"),
        (r"\DeclareMathOperator{\tr}{tr}", r"\tr A", r"\operatorname{tr} A"),
        (r"\DeclareMathOperator*{\am}{arg\,min}", r"\am_w", r"\operatorname*{argmin}_w"),
        (r"\let\old\phi \let\phi=\varphi", r"\old\phi", r"\phi\varphi"),
        (r"\newenvironment{p}{(}{)}", r"\begin{p}x\end{p}", "(x)"),
        ("\\newcommand{\\a}{% why\nx}", r"\a", "x"),
    ],
)
def test_a_macro_is_typeset_as_its_meaning(definitions, use, meaning):
    def structure(html):
        return [(tag.name, tag.text) for tag in parsed(html).select("math *")]

    macros = Macros()
    assert parsed(markdown(f"${definitions}$", macros=macros)).text.strip() == ""
    assert structure(markdown(f"${use}$", macros=macros)) == structure(convert(meaning))
    assert structure(markdown(f"${definitions} {use}$")) == structure(convert(meaning))


@pytest.mark.parametrize(
    "latex",
    [
        r"\def\a{\a}\a",
        r"\def\a{\a\a}\a",
        r"\def\a#1{\a{#1#1}}\a x",
        r"\def\a{\def\b{\a}\b}\a",
        r"\let\d\def \d\a{\a\a}\a",
        r"\newenvironment{a}{\begin{a}}{}\begin{a}\end{a}",
        r"\newcommand{\a}[999999999999]{}\a",
        r"\newcommand{\a}{",
        "{" * 2000 + "}" * 2000,
    ],
    ids=lambda latex: latex[:30],
)
def test_a_formula_past_the_limits_is_shown_as_typed_and_spoils_no_other(latex):
    html = markdown(f"${latex}$\n\n$\\def\\c{{y}}\\c$")
    assert parsed(html).code.text == latex and shown(html) == ["y"]


def test_a_notebook_has_one_allowance_for_its_macros():
    macros = Macros()
    markdown(rf"$\def\a{{{'x' * 1000}}}$", macros=macros)
    html = "".join(markdown(r"$\a$ " * 100, macros=macros) for _ in range(5))
    assert html.count(">x<") == MAX_EXPANSION


@pytest.mark.parametrize(
    "text",
    [
        "x" * (MAX_MARKDOWN + 1),
        "|a" * 1000 + "\n" + "|-" * 1000 + "\nx" * 1000,
        "[x] " * 1000 + "\n\n[x]: https://example.edu/" + "a" * 1000,
    ],
    ids=["long", "table", "links"],
)
def test_a_cell_that_would_outgrow_its_text_is_shown_as_typed(text):
    assert parsed(markdown(text)).text == text


def test_the_marker_still_sees_pictures_and_web_links():
    data = base64.b64encode(b"picture").decode()
    address = f"data:image/png;base64,{data}"
    text = f"![a](attachment:a) ![b][b] ![c](https://example.edu/c) [d](https://example.edu/d)\n\n[b]: {address}"
    page = formgrader(for_formgrader(text, {"a": {"image/png": data}}))
    assert [i["src"] for i in page.select("img")] == [address, address, "https://example.edu/c"]
    assert page.a["href"] == "https://example.edu/d"
    assert [i["src"] for i in parsed(markdown(text)).select("img")] == [address]


def strings(pieces, *spaced):
    return st.lists(st.sampled_from([*pieces.split(), *spaced]), min_size=1, max_size=14).map(
        "".join
    )


@seeded
@given(
    latex=strings(r"a <b > & &lt; [A](x) ]: * _ | \| \\ \text{a<b} \left[a\right](x) \$"),
    ends=st.sampled_from([("$", "$"), ("$$", "\n\n$$"), (r"\(", r"\)"), (r"\[", r"\]")]),
    place=st.sampled_from(["So {} holds", "# {}", "- a\n- **{}**", "a|b\n-|-\n{}|c"]),
)
def test_a_formula_reaches_mathjax_unchanged(latex, ends, place):
    formula = f"{ends[0]}{latex} {ends[1]}"
    page = formgrader(for_formgrader(place.format(formula), {}))
    assert any(formula in text for text in page.strings)


HOSTILE = strings(
    r"""$ $$ \$ \( \) \\( \\) \[ \] \\[ \\] \begin{a} \end{a} \text{ \href{ \unicode{ { } \ ` ``` ~~~
    [ ] ![ ]( ) ]: " ' < > | - # : @@0@@ &#64;@0@@ &#10; &#13; &lt; <!-- </div> <script>f()</script>
    javascript:f() [a](javascript:f()) [a](files/javascript:f()) <javascript:f()> [a](java&#9;script:f()//.png)
    [a](https://example.edu/ ![a](attachment:gone)""",
    *["<img src=x onerror=f()>", '" onclick="f()', "\n", "\n\n", "\r\r", " ", "    ", "\n: "],
)
PROSE = "div p span a img pre code em strong s br hr ul ol li blockquote table thead tbody tr th td"


@seeded
@given(HOSTILE)
@example('[a](https://example.edu/ "$x" onclick="f()$") ![$"><script>f()</script>$](a.png)')
@example(r"$\text{</math><img src=x onerror=f()>}$ $\text{&lt;script&gt;}$")
@example("$a\n- <script>f()</script>$ `\n$`<script>f()</script>$")
@example("[a](files/javascript:f()//.png)")
def test_no_text_runs_as_script(text):
    source = for_formgrader(text, {})
    assert markdown2html_mistune(source).strip() == source
    for tag in [*formgrader(source).find_all(), *parsed(markdown(text)).find_all()]:
        assert tag.name in PROSE.split() or re.fullmatch(r"h\d|m(?!eta|arquee)[a-z]+", tag.name)
        assert not any(name.startswith("on") for name in tag.attrs)
        for address in (tag.get("href", ""), tag.get("src", "")):
            assert re.fullmatch(r"(https://.*|[^:]*)", address)


def text_cell(source):
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def test_macros_follow_the_notebook_and_stay_in_it(autograder, course, tmp_path):
    exercise = shutil.copytree(QUIZ.parent, tmp_path / "exercises") / QUIZ.name
    text = exercise.read_text().replace("# Quiz", "# Quiz\n\n$\\newcommand{\\ours}{Q}$")
    exercise.write_text(text.replace("Prove your answer", r"Prove $\ours\mine$, your answer"))
    autograder("release", "--exercises", exercise.parent)
    proof = r"So \(\ours\mine\), $\text{a<b}$ and $[A](x)$."
    ann, bob = notebook(exercise, proof=proof), notebook(exercise, proof=proof)
    ann["cells"].insert(0, text_cell(r"$\newcommand{\mine}{M}$"))
    ann["cells"].insert(
        ann["cells"].index(cell(ann, "step")), text_cell(r"$\renewcommand{\ours}{R}$")
    )
    ann["cells"].append(text_cell(r"$\renewcommand{\mine}{N}$"))
    hand_in(course, "ann", ann)
    hand_in(course, "bob", bob)
    autograder("grade", "quiz")
    mark(course, "ann", 4, r"Good \(\ours\)")
    autograder("export", "--to", tmp_path / "grades.csv")

    assert shown(feedback(course, "ann"))[-5:] == [r"Q\mine", "RM", "a<b", "[A](x)", "Q"]
    assert shown(feedback(course, "bob"))[-4:] == [r"Q\mine", r"Q\mine", "a<b", "[A](x)"]
    marked = json.loads((course / "autograded/ann/quiz/quiz.ipynb").read_text())
    assert formgrader(cell(marked, "proof")["source"]).text.strip() == proof
