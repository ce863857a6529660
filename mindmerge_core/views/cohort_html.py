"""What became of a cohort's patients and values, as HTML."""

from mindmerge_core.model.recipe import Recipe
from mindmerge_core.preparation.plan import Plan
from mindmerge_core.variables.variable import Variable
from mindmerge_core.views.html import Html, element, join, tag


def flow_diagram(recipe: Recipe) -> Html:
    cohort = recipe.cohort
    plan = recipe.plan
    (source, left), *steps = cohort.flow or (("Rows in the file", len(cohort.table)),)
    steps.append(("outcome not recorded", int((~plan.rows).sum())))
    items = [tag("li", "", f"{source}: {left:,}")]
    for reason, count in steps:
        if count:
            left -= count
            items.append(tag("li", "mm-excluded", f"{count:,} excluded: {reason}"))
            items.append(tag("li", "", f"{left:,} left"))
    if plan.outcome:
        events = int(plan.events(cohort.table).sum())
        analysed = f"Analysed: {events:,} with the outcome and {left - events:,} without"
        items.append(tag("li", "mm-analysed", analysed))
    return element("ol", *items, css="mm-flow", aria_label="Patient flow")


def band_heading(variable: Variable, plan: Plan) -> Html:
    remarks = []
    if variable.name in plan.own_limits:
        remarks.append("your own limits")
    if variable.name in plan.implausible:
        remarks.append(f"{plan.implausible[variable.name]:,} implausible value(s) read as missing")
    heading = join([tag("b", "", variable.label), " ", tag("span", "mm-quiet", "; ".join(remarks))])
    return heading + tag("p", "mm-quiet", " · ".join(variable.states))
