import itertools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import softsw
import softsw.jax
from derivatives import KINDS, differences, point
from jax import export
from jax.test_util import check_grads

jax.config.update("jax_enable_x64", True)


@pytest.mark.parametrize(("name", "order"), [("score", 2), ("posterior", 1)])
@pytest.mark.parametrize("gaps", [{"gap": -1.0}, {"gap_open": -np.arange(5.0), "gap_extend": -0.5}])
def test_gives_numpys_values_and_right_gradients_under_jit(scores, lengths, name, order, gaps):
    def layer(module):
        return lambda s, g, t: getattr(module, name)(s, lengths, **g, temperature=t, preset="dedal")

    function = jax.jit(layer(softsw.jax))
    np.testing.assert_array_equal(function(scores, gaps, 0.7), layer(softsw)(scores, gaps, 0.7))
    check_grads(function, (scores, gaps, 0.7), order, modes=["rev"], eps=1e-6)


@pytest.mark.parametrize("kind", KINDS)
def test_differentiates_all_that_solve_gives_in_both_modes(kind):
    solve, values = point(softsw.jax, kind)
    check_grads(solve("solve"), values, 1, eps=1e-6)


@pytest.mark.parametrize(
    ("kind", "outer", "inner"),
    [
        *itertools.product(["matrices"], [jax.jacfwd, jax.jacrev], [jax.jacfwd, jax.jacrev]),
        ("embeddings", jax.jacrev, jax.jacfwd),
        ("all pairs", jax.jacfwd, jax.jacrev),
        ("sequences", jax.jacfwd, jax.jacfwd),
    ],
)
def test_gives_the_hessian_in_every_order(kind, outer, inner):
    line, _, curvatures = differences(softsw.jax, kind, jnp.asarray)
    np.testing.assert_allclose(jax.jit(outer(inner(line)))(jnp.zeros(2)), curvatures, atol=1e-5)


def test_a_third_derivative_raises(scores):
    with pytest.raises(NotImplementedError, match="no third derivative"):
        jax.hessian(softsw.jax.posterior)(scores)


def test_shard_map_sums_a_shared_gaps_gradient_over_devices(scores):
    def losses(s, gap):
        source = softsw.Embeddings(s, s[:, ::-1])
        solution = softsw.jax.solve(source, gap=gap)
        likelihood = softsw.jax.log_prob(source, jnp.array([[0, 2, -1, 3]] * len(s)), gap=gap)
        return likelihood + solution.entropy + (solution.posterior**2).sum((1, 2))

    mesh, spec = (
        jax.sharding.Mesh(np.array(jax.devices("cpu")), ("pairs",)),
        jax.sharding.PartitionSpec,
    )
    assert mesh.size == 2
    sharded = jax.shard_map(
        losses, mesh=mesh, in_specs=(spec("pairs"), spec()), out_specs=spec("pairs")
    )
    got, expected = (
        jax.jit(jax.grad(lambda *given, f=each: f(*given).sum(), (0, 1)))(scores[:2], -1.0)
        for each in (sharded, losses)
    )
    np.testing.assert_allclose(got[0], expected[0], atol=1e-12)
    np.testing.assert_allclose(got[1], expected[1])


@pytest.mark.parametrize("axis_type", ["Auto", "Explicit"])
def test_a_sharded_batch_stays_sharded_under_jit(scores, axis_type):
    def loss(s, gap):
        shared = softsw.Embeddings(s, jnp.ones((2, 5)) * gap)
        posterior = softsw.jax.posterior(s, gap=gap)
        return softsw.jax.score(shared, gap=gap).sum() + (posterior**2).sum()

    mesh = jax.make_mesh((2,), ("pairs",), (jax.sharding.AxisType[axis_type],))
    split = jax.sharding.NamedSharding(mesh, jax.sharding.PartitionSpec("pairs"))
    whole = np.concatenate([scores, -scores])
    gradient, given = jax.jit(jax.grad(loss, (0, 1))), jax.device_put(whole, split)
    with jax.set_mesh(mesh):
        assert "all-gather" not in gradient.lower(given, -1.0).compile().as_text()
        got = gradient(given, -1.0)
    for own, expected in zip(got, gradient(whole, -1.0), strict=True):
        np.testing.assert_allclose(own, expected, atol=1e-12)


def test_a_traced_mask_that_may_be_additive_gives_no_number(scores):
    score = jax.jit(jax.vmap(lambda s, mask: softsw.jax.score(s, mask=(mask, None))))
    got = score(scores, np.array([[1, 1, 1, 0], [0, 0, 0, -np.inf], [0, 0, 0, 0]]))
    np.testing.assert_allclose(got, [softsw.score(scores[0, :3]), np.nan, np.nan])


def test_a_first_call_from_xla_leaves_small_numbers_alone(python):
    program = """
import jax, numpy as np, softsw, softsw.jax
jax.jit(softsw.jax.score)(np.zeros((2, 2))).block_until_ready()
small = lambda: np.array([[0, -95]], np.float32)
print(softsw.posterior(small(), preset="dedal", precision="exact")[0, 1] > 0)
exact = jax.jit(lambda scores: softsw.jax.posterior(scores, preset="dedal", precision="exact"))
print(np.asarray(exact(small()))[0, 1] > 0)"""
    assert python("-c", program) == "True\nTrue\n"


def test_masks_and_alignments_may_be_traced(scores):
    mask, columns = np.array([0, 1, 1, 1]), np.array([[-1, 0, 2, 3]] * 2 + [[-1, 2, 1, -1]])
    got = jax.jit(lambda *given: softsw.jax.log_prob(*given[:2], mask=(given[2], None)))(
        scores, columns, mask
    )
    np.testing.assert_allclose(got[:2], softsw.log_prob(scores[:2, 1:], columns[:2, 1:]))
    assert np.isnan(got[2])
    with pytest.raises(softsw.Error, match="outside jit"):
        jax.jit(softsw.jax.decode)(scores)


def test_vmap_over_pairs_is_the_batch(scores, lengths):
    def loss(s, counts, gap):
        return (softsw.jax.posterior(s, counts, gap=gap) ** 2).sum()

    each_pair = jax.jit(jax.vmap(jax.grad(loss, (0, 2)), (0, 0, None)))(scores, lengths, -1.0)
    batch = jax.grad(loss, (0, 2))(scores, lengths, -1.0)
    np.testing.assert_array_equal(each_pair[0], batch[0])
    np.testing.assert_allclose(each_pair[1].sum(), batch[1])


def test_exports_for_any_number_of_pairs(scores):
    shape = jax.ShapeDtypeStruct(export.symbolic_shape("pairs, 4, 5"), scores.dtype)
    checks = [export.DisabledSafetyCheck.custom_call("softsw")]
    function = jax.jit(jax.grad(lambda s: softsw.jax.score(s).sum()))
    exported = export.export(function, disabled_checks=checks)(shape)
    np.testing.assert_array_equal(exported.call(scores), softsw.posterior(scores))


def test_vmap_over_temperatures(scores):
    temperatures = jnp.array([0.0, 0.5, 0.5, 2.0])
    got = jax.vmap(lambda t: softsw.jax.score(scores, temperature=t))(temperatures)
    np.testing.assert_array_equal(got, [softsw.score(scores, temperature=t) for t in temperatures])


def test_computes_half_precision_in_float32(scores):
    half = jnp.asarray(scores, jnp.bfloat16)
    assert softsw.jax.score(half).dtype == jnp.float32
    assert jax.grad(lambda s: softsw.jax.score(s).sum())(half).dtype == jnp.bfloat16
    np.testing.assert_array_equal(softsw.score(half), softsw.jax.score(half))
    assert softsw.jax.decode(half) == softsw.decode(half)


def test_refuses_with_the_cause(scores):
    with pytest.raises(Exception, match="softsw: pair 0 has lengths 9 x 9"):
        softsw.jax.score(scores, [[9, 9]] * 3).block_until_ready()
    with pytest.raises(softsw.Error, match="must be integers"):
        softsw.jax.score(scores, [[1, 1]])
