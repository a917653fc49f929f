"""The exact solver for LAD and quantile regression.

Twice the quantile loss of a residual r is |r| + (2 tau - 1) r. So every problem here is a
weighted LAD problem plus a linear term, the *tilt*. A row's *force* is its weight with the sign
of its residual, and the *pull* on the fit is the tilt plus each row's force times its x.

    solver     the coefficients, from the parts below
    search     finds one minimiser
    interior   gets near it with a dozen weighted least-squares steps
    band       drops the rows that are far from the fit
    descent    walks from vertex to vertex until no edge leads down
    proof      checks that vertex against all rows
    ties       picks one answer when the minimum is not unique
    merging    counts repeated rows once
    resamples  solves a whole bootstrap at once
"""
