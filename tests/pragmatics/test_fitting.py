import numpy as np
import pytest

from pragmatics import Politeness, PragmaticsError, fit
from pragmatics.fitting import VARIANTS
from pragmatics.likelihood import Likelihood, retuned
from tactful.rsa.data import read_choices
from tests.support.rsa import CHOICES, POLITENESS, arguments, assert_close

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
published = Politeness(**arguments(POLITENESS))
people = read_choices(CHOICES, published)
SMALL = {
    "utterances": ["poor", "fine", "great", "not great"],
    "states": [0, 1, 2],
    "lexicon": np.array([[0.9, 0.3, 0.1], [0.2, 0.9, 0.6], [0.1, 0.2, 0.9], [0.8, 0.7, 0.1]]),
    "phis": [0, 0.25, 0.5, 0.75],
}


def test_the_full_model_explains_people_best():
    full, *ablations = (fit(published, people, utilities=kept) for kept in VARIANTS)
    assert len(ablations) == 6
    assert full.r2 >= 0.97
    assert all(full.r2 > other.r2 and full.bic < other.bic for other in ablations)
    for goal, omega in full.omega.items():
        assert_close(full.predicted.at(goal=goal), full.model.S2(omega, full.phi[goal]))


def test_fixed_parameters_stay_put():
    fitted = fit(published, people, fixed=["alpha", "costs"])
    assert fitted.r2 == pytest.approx(0.9705, abs=5e-5)
    assert (fitted.model.alpha, fitted.parameters) == (4, 9)
    assert_close(fitted.model.costs, published.costs)


@pytest.mark.parametrize(("scale", "normalise"), [(1, True), (2, False)])
def test_known_parameters_are_recovered(scale, normalise):
    truth = Politeness(**SMALL, alpha=3, costs=[0, 0.1, 0.2, 0.5])
    goals = {"frank": ([0.6, 0.1, 0.3], 0.75), "kind": ([0.2, 0.4, 0.4], 0.25)}
    counts = {g: 1000 * truth.S2(scale * np.array(w), phi).values for g, (w, phi) in goals.items()}
    fitted = fit(Politeness(**SMALL), counts, normalise_omega=normalise)
    assert fitted.phi == {"frank": 0.75, "kind": 0.25}
    assert fitted.model.alpha == pytest.approx(3, abs=0.05)
    assert_close(fitted.model.costs, truth.costs, atol=0.02)
    assert_close(fitted.omega["kind"], scale * np.array(goals["kind"][0]), atol=0.02)


def test_the_lexicon_is_recovered_from_judgements_and_choices():
    truth = Politeness(**SMALL)
    counts = {"frank": 500 * truth.S2([0.7, 0.3, 0]).values}
    blank = Politeness(**SMALL | {"lexicon": np.zeros((4, 3))})
    judgements = (40 * truth.lexicon, 40 * (1 - truth.lexicon))
    fitted = fit(blank, counts, utilities=["inf", "soc"], fixed=["costs"], judgements=judgements)
    assert_close(fitted.model.lexicon, truth.lexicon, atol=0.01)


@pytest.mark.parametrize("zeros", [False, True])
def test_the_gradient_is_the_slope_of_the_likelihood(zeros):
    random = np.random.default_rng(0)
    lexicon = SMALL["lexicon"] * (SMALL["lexicon"] > 0.1 * zeros)
    model = Politeness(**SMALL | {"lexicon": lexicon}, state_prior=[1, 2, 3], lambda_=1.3)
    omega, shown, counts = random.random((2, 3)), [1, 3], random.integers(9, size=(2, 3, 4))
    _, by = Likelihood(model).by_everything(omega, shown, counts)
    steps = random.normal(size=(2, 3)), 0.7, random.normal(size=4), random.normal(size=(4, 3))

    def moved(h):
        alpha = model.alpha + h * steps[1]
        changed = retuned(
            model,
            alpha=alpha,
            alpha2=alpha,
            costs=model.costs + h * steps[2],
            lexicon=model.lexicon * np.exp(h * steps[3]),
        )
        return Likelihood(changed).by_everything(omega + h * steps[0], shown, counts)[0]

    parts = zip((by.omega, by.alpha, by.costs, by.log_lexicon), steps, strict=True)
    slope = sum(np.sum(gradient * step) for gradient, step in parts)
    assert slope == pytest.approx((moved(1e-6) - moved(-1e-6)) / 2e-6, rel=1e-6)


def test_a_choice_that_the_model_rules_out_is_named():
    model = Politeness(["no", "yes"], [0, 1], np.eye(2), phis=[0.5])
    assert fit(model, {"frank": [[9, 0], [0, 9]]}).r2 == pytest.approx(1)
    with pytest.raises(PragmaticsError, match="said 'yes' in state 0"):
        fit(model, {"frank": [[9, 1], [0, 9]]})
    uninformative = fit(model, {"frank": [[9, 1], [1, 9]]}, utilities=["soc", "pres"])
    assert uninformative.log_likelihood == pytest.approx(20 * np.log(0.5))
