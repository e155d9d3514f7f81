"""What makes functions miss on agbcc and IDO, one cause to a function. Needs those compilers."""

import pytest
from support import old_compilers, samples

from suiko.c.outline import outline

CONTEXT = samples.CONTEXT + (samples.FOLDER / "habits.h").read_text()
IDO = "-G 0 -non_shared -Xcpluscomm -mips2"
BUILDS = {
    "agbcc": ("agbcc", "-mthumb-interwork -Wimplicit -Wparentheses -Werror -O2"),
    "ido": ("ido", f"{IDO} -O2 -g3"),
    "unoptimised": ("ido", f"{IDO} -g"),
}
CAUSES = [
    (compiler, span.names[-1])
    for compiler in BUILDS
    for span in outline((samples.FOLDER / f"{compiler}.c").read_text())
    if span.is_function and not span.text.startswith("static")
]


def matched(project, compiler, name, context, source):
    script = old_compilers.script(*BUILDS[compiler])
    old_compilers.build(project, script, context + source)
    project.configure(context=context, compilerScript=script).task(name, targetObjectPath="all.o")
    result = project.results("run", "--max-candidates", 3000, "--budget", 60, "-j", 1)[name]
    assert result["status"] == "matched", (
        result["attempts"][0]["source"] + project.suiko("check", name, "-", input=result["source"]).stdout
    )
    return result["source"]


@pytest.mark.outside
@pytest.mark.parametrize(("compiler", "name"), CAUSES)
def test_it_matches(project, compiler, name):
    assert name in matched(project, compiler, name, CONTEXT, (samples.FOLDER / f"{compiler}.c").read_text())


@pytest.mark.outside
def test_a_static_that_has_no_symbol_gets_its_name(project):
    context = CONTEXT + "static s32 sFirst = 1; static Vector sPlace; static s32 sTable[4] = { 1, 2, 3, 4 };\n"
    source = "void f(s32 i) { show(&sPlace); tell(sFirst, sTable[i]); } void g(void) { show(&sPlace); sFirst++; }"
    assert "show(&sPlace); tell(sFirst, sTable[" in " ".join(matched(project, "ido", "f", context, source).split())
