"""The `markdown` filter, through which every page shows a prompt."""

import pytest

from grader.reports.html import markdown


@pytest.mark.parametrize(
    ("source", "html"),
    [
        ("**Not** `df.sum()`", "<p><strong>Not</strong> <code>df.sum()</code></p>"),
        ("```python\nif a < b:\n    f()\n```", "<pre><code>if a &lt; b:\n    f()\n</code></pre>"),
        ("| a |\n|---|\n| 1 |", "<td>1</td>"),
        (r"Find $a*b*c + \{x_{1}\}_{2} < y$.", r"Find $a*b*c + \{x_{1}\}_{2} &lt; y$."),
        ("$$\n- a \\\\\n- b\n$$", "<pre>$$\n- a \\\\\n- b\n$$</pre>"),
        ("It costs $5, **not** $10.", "It costs $5, <strong>not</strong> $10."),
        ("![A tree](data:image/png;base64,AAAA)", '<img src="data:image/png;base64,AAAA" alt="A tree">'),
        ("![A tree](data:image/svg+xml;base64,AAAA)", 'src="data:image/svg+xml;base64,AAAA"'),
        ("![A tree](https://example.invalid/tree.png)", "<p>[image: A tree]</p>"),
        ("x<sup>2</sup> <!-- a note --><font color=red>now</font>", "<p>x<sup>2</sup> now</p>"),
        ("A list<int>, or <class 'int'>", "A list&lt;int&gt;, or &lt;class 'int'&gt;"),
        ("<script>alert(1)</script>", "<p>&lt;script&gt;alert(1)&lt;/script&gt;</p>"),
        ('<img src="//example.invalid/a.png" alt="A" onerror="alert(1)">', '<p><img alt="A"></p>'),
        ('<a href="javascript:alert(1)" style="color: red">a</a>', '<a rel="noopener noreferrer">a</a>'),
        ("[a](data:image/svg+xml;base64,AAAA)", '<a rel="noopener noreferrer">a</a>'),
        ("</section></div><b>open", "<b>open</b>"),
    ],
)
def test_markdown_is_shown_as_written_and_can_run_or_fetch_nothing(source, html):
    assert html in markdown(source)
