import pytest
import z3

from rwverify.engines.induction.sort_encoding import SortEncoding
from rwverify.engines.smt.contexts import copy_to_new_context
from rwverify.engines.solver import decide_formulas
from rwverify.vocabulary.expressions import Sort

# The uninterpreted sort that the proofs for all n use.
VARIABLE_SORT = SortEncoding().declare_value(Sort.VARIABLE, "i").sort()
u, v = z3.Consts("u v", VARIABLE_SORT)
relation = z3.Function("relation", VARIABLE_SORT, VARIABLE_SORT, z3.BoolSort())
x, y = z3.Reals("x y")


@pytest.mark.parametrize(
    "query",
    [
        z3.ForAll(u, z3.Exists(v, relation(u, v))),
        x < z3.RealVal("-1/2"),
        z3.Distinct(z3.Consts("p q", z3.DeclareSort("Extra"))),
    ],
    ids=["quantified", "numerals", "second uninterpreted sort"],
)
def test_new_context_is_independent_of_earlier_queries(query):
    def generate_fresh_name():
        return str(z3.FreshBool(ctx=copy_to_new_context(query).ctx))

    expected = generate_fresh_name()
    z3.FreshBool()
    assert generate_fresh_name() == expected


def test_decide_formulas_handles_formula_with_ambiguous_text():
    # The free x prints like the bound one, which would make the formula unsatisfiable.
    captured = z3.substitute(z3.Exists(x, x > y), (y, x))
    assert decide_formulas([captured], name="capture").status == "sat"
    named_false = z3.Bool("false")
    assert decide_formulas([named_false], name="a constant named false").status == "sat"


def test_model_evaluates_constants_of_original_context():
    colour_sort, (red, green) = z3.EnumSort("Colour", ["red", "green"])
    colour, fresh = z3.Const("colour", colour_sort), z3.FreshInt()
    for fact in (colour != red, colour != green, fresh == 7, relation(u, v), x * x == 2):
        assert z3.is_true(decide_formulas([fact], name="model").model.eval(fact))


@pytest.mark.parametrize("name", ["First", "Second"])
def test_model_evaluates_any_uninterpreted_sort(name):
    first, second = z3.Consts("first second", sort := z3.DeclareSort(name))
    is_marked = z3.Function("is_marked", sort, z3.BoolSort())
    fact = z3.And(is_marked(first), z3.Not(is_marked(second)))
    assert z3.is_true(decide_formulas([fact], name="model").model.eval(fact))
