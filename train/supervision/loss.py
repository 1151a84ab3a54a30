"""What the solver's labels add to an algorithm's loss."""

from torch import Tensor

from doublecross.agents.network import Outputs
from doublecross.agents.network.outputs import MASKED
from doublecross.train.algorithms.base import Algorithm, Metrics
from doublecross.train.data.minibatch import Decisions


def supervised_loss(
    weight: float, algorithm: Algorithm, outputs: Outputs[Tensor], rows: Decisions
) -> tuple[Tensor, Metrics]:
    """The policy's loss at this weight, and the two values' at the algorithm's, over all rows.

    The policy learns wherever some lines are better than others. The two values learn only where
    the learner did not play, since its own rows have the algorithm's targets.
    """
    logits, values, margins = outputs
    # A row from the best response has the temperature that a tier would sample it at.
    temperatures = getattr(rows, "temperatures", values.new_zeros(len(values)))
    log_probs = (logits / temperatures.clamp(min=1)[:, None]).log_softmax(1)
    # Any sound line will do, but asking for each of the best teaches more from one position.
    on_any = log_probs.masked_fill(~rows.sound, MASKED).logsumexp(1) * rows.best.any(1)
    on_each = (log_probs * rows.best).sum(1) / rows.best.sum(1).clamp(min=1) * (temperatures == 0)

    unplayed = rows.solved & ~rows.own
    in_bounds = margins.detach().clamp(*rows.solver_margins.T)
    policy = -(on_any + on_each / 2).mean()
    value = ((values - rows.solver_results) ** 2 * unplayed).mean()
    margin = ((margins - in_bounds) ** 2 * unplayed).mean()
    critic = algorithm.value_weight * value + algorithm.margin_weight * margin
    return weight * policy + critic, {"supervised_loss": policy}
