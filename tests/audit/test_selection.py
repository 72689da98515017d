import pytest

from rwverify.auditing import catalogue
from rwverify.auditing.catalogue import add_dependencies, list_built_in_claims, select_claims
from rwverify.auditing.chapters import get_chapter_titles
from rwverify.errors import InputError


def list_ids(claims):
    return [claim.id for claim in claims]


@pytest.mark.parametrize("selector", ["mixing.bound", " Mixing.Bound ", "mixing.bound."])
def test_selector_ignores_case_whitespace_and_trailing_dot(selector):
    assert list_ids(select_claims([selector])) == ["mixing.bound"]


def test_selector_matches_id_prefix():
    assert list_ids(select_claims(["mixing"])) == list_ids(list_built_in_claims("mixing"))
    assert list_ids(select_claims(["mix"])) == list_ids(list_built_in_claims("mixing"))
    assert list_ids(select_claims(["mixing.hist"])) == [
        "mixing.histories",
        "mixing.histories.repaired",
    ]


def test_whole_word_match_takes_precedence_over_prefix(write_claims):
    path = write_claims("""
        a = claim("my.count", "1", "a")(make_check())
        b = claim("my.count-b", "1", "b")(make_check())
    """)
    claims = catalogue.select_claims([path])
    assert list_ids(catalogue._find_matches("my.count", claims)) == ["my.count"]
    assert list_ids(catalogue._find_matches("my.coun", claims)) == ["my.count", "my.count-b"]


@pytest.mark.parametrize(
    ("selector", "message"),
    [
        ("mixing.bund", "did you mean mixing.bound"),
        ("zzz", "the families are"),
        ("", "no claim matches"),
        (".", "no claim matches"),
        ("absent.py", "there is no file absent.py"),
    ],
)
def test_unmatched_selector_raises_input_error(selector, message):
    with pytest.raises(InputError, match=message):
        select_claims(["mixing.bound", selector])


def test_select_claims_raises_if_no_suite_is_installed(monkeypatch):
    monkeypatch.setattr(catalogue, "load_suites", tuple)
    with pytest.raises(InputError, match="no suite"):
        select_claims([])


def test_add_dependencies_includes_dependencies_and_repairs(write_claims):
    path = write_claims("""
        theorem = claim("my.theorem", "2", "t",
                        depends_on=["my.lemma", "mixing.bound"])(make_check())
        lemma = claim("my.lemma", "1", "b")(make_check())
    """)
    assert list_ids(add_dependencies(select_claims([path, path]))) == [
        "my.lemma",
        "mixing.bound",
        "my.theorem",
    ]
    refuted_claims = [
        claim for claim in list_built_in_claims("mixing") if claim.id == "mixing.histories"
    ]
    assert list_ids(add_dependencies(refuted_claims)) == [
        "mixing.histories",
        "mixing.histories.repaired",
    ]


def test_select_claims_reloads_edited_file(write_claims):
    for id in ("my.a", "my.other"):
        path = write_claims(f"a = claim('{id}', '1', 's')(make_check())")
        assert list_ids(select_claims([path])) == [id]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "declares no claim"),
        ("1 / 0", "line 10: ZeroDivisionError"),
        ("a = claim('My Lemma', '1', 's')(make_check())", "not a claim id"),
        (
            "a = claim('my.a', '1', 's', depends_on=['my.b'])(make_check())",
            "depends on my.b, but no",
        ),
        ("a = claim('my.a', '1', 's', repairs='my.b')(make_check())", "repairs my.b, but no"),
        ("a = claim('my.a', '1', 's', depends_on=['my.a'])(make_check())", "my.a > my.a"),
        ("a = claim('mixing.bound', '1', 's')(make_check())", "two claims have the id"),
    ],
)
def test_invalid_claims_file_raises_input_error(write_claims, text, message):
    with pytest.raises(InputError, match=message):
        add_dependencies(select_claims([write_claims(text)]))


def test_built_in_claims_are_found_by_id_and_have_chapters():
    for claim in list_built_in_claims():
        assert claim in list_built_in_claims(claim.id), claim.id
        assert claim.id.partition(".")[0] in get_chapter_titles(), claim.id
