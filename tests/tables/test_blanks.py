import numpy as np
import pandas as pd
import pytest

import workbench as wb


@pytest.mark.parametrize("analysis", ["fill", "structure", "cluster"])
def test_blanks_that_may_not_apply_are_pointed_out(analysis):
    random = np.random.default_rng(0)
    died = random.random(300) < 0.3
    causes = pd.Series(random.choice(["heart", "cancer"], 300))
    known = pd.DataFrame({"died": died.astype(int), "age": random.normal(60, 9, 300).round(1)})
    by_design, by_chance = (
        " ".join(wb.run(analysis, table=known.assign(cause=causes.where(is_known))).warnings)
        for is_known in (died, random.permutation(died))
    )
    assert f"“cause” in the {(~died).sum()} rows where “died” is 0" in by_design
    assert "does not apply" not in by_chance
