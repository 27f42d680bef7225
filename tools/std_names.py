#!/usr/bin/env python3
"""Prints std_names.txt: the stable associated items of each type and trait that the device library models.

Run it after a change of toolchain: `tools/std_names.py > kernel-core/library/std_names.txt`.
It reads the `rust-docs` component.
"""

import re
import subprocess
import textwrap
from pathlib import Path

PRIMITIVES = "bool char str slice array pointer f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize"
MODULES = """alloc any array borrow cell char clone cmp convert default error ffi fmt future hash io iter marker mem net num ops
    option panic pin ptr range result slice str sync/atomic task time"""

DOCS = Path(subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip()) / "share/doc/rust/html/std"
ITEM = re.compile(r'<section id="(?:method|tymethod|associatedconstant)\.(\w+)(?:-\d+)?" class="([^"]*)"')
# Whatever follows one of these headings belongs to another type or trait.
OTHERS = re.compile(r'<h2 id="(deref-methods|trait-implementations|synthetic-implementations|foreign-impls|implementors)')


def stable_names(page):
    """The page's own stable items, or None if the type or trait itself is unstable."""
    html = OTHERS.split(page.read_text())[0]
    if page.name.startswith("trait."):
        html = html.partition('<h2 id="implementations"')[0]  # Those of `dyn Trait`.
    head, *items = ITEM.split(html)
    if "stab unstable" in head.partition('id="main-content"')[2].partition('class="docblock"')[0]:
        return None
    names = set()
    for name, _, text in zip(items[::3], items[1::3], items[2::3]):
        if "stab unstable" not in text.partition('class="docblock"')[0]:
            names.add(name)
    return sorted(names)


def pages():
    for name in PRIMITIVES.split():
        yield name, DOCS / f"primitive.{name}.html"
    for module in MODULES.split():
        for page in sorted((DOCS / module).glob("*.html")):
            kind, _, name = page.stem.partition(".")
            if kind in ("struct", "enum", "union", "trait") and "Redirection" not in page.read_text()[:400]:
                yield f"{module.replace('/', '::')}::{name}", page


for owner, page in pages():
    if names := stable_names(page):
        print(textwrap.fill(" ".join(names), 120, initial_indent=f"{owner}: ", subsequent_indent="    "))
