import jax
import jax.numpy as jnp
import numpy as np
import pytest
import softsw
import softsw.jax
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


def test_vmap_over_pairs_is_the_batch(scores, lengths):
    def loss(s, counts, gap):
        return (softsw.jax.posterior(s, counts, gap=gap) ** 2).sum()

    each_pair = jax.jit(jax.vmap(jax.grad(loss, (0, 2)), (0, 0, None)))(scores, lengths, -1.0)
    batch = jax.grad(loss, (0, 2))(scores, lengths, -1.0)
    np.testing.assert_array_equal(each_pair[0], batch[0])
    np.testing.assert_allclose(each_pair[1].sum(), batch[1])


def test_vmap_over_temperatures(scores):
    temperatures = jnp.array([0.0, 0.5, 0.5, 2.0])
    got = jax.vmap(lambda t: softsw.jax.score(scores, temperature=t))(temperatures)
    np.testing.assert_array_equal(got, [softsw.score(scores, temperature=t) for t in temperatures])


def test_computes_half_precision_in_float32(scores):
    half = jnp.asarray(scores, jnp.bfloat16)
    assert softsw.jax.score(half).dtype == jnp.float32
    assert jax.grad(lambda s: softsw.jax.score(s).sum())(half).dtype == jnp.bfloat16


def test_refuses_with_the_cause(scores):
    with pytest.raises(Exception, match="softsw: pair 0 has lengths 9 x 9"):
        softsw.jax.score(scores, [[9, 9]] * 3).block_until_ready()
    with pytest.raises(softsw.Error, match="must be integers"):
        softsw.jax.score(scores, [[1, 1]])
