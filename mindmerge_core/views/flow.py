"""The patient-flow diagram."""

from mindmerge_core.model.recipe import Recipe
from mindmerge_core.views.html import tag


def flow_diagram(recipe: Recipe) -> str:
    cohort = recipe.cohort
    plan = recipe.plan
    (source, left), *steps = cohort.flow or (("Rows in the file", len(cohort.table)),)
    parts = [tag("li", "", f"{source}: {left:,}")]
    for reason, count in (*steps, ("outcome not recorded", int((~plan.rows).sum()))):
        if count:
            left -= count
            parts += [
                tag("li", "mm-excluded", f"{count:,} excluded: {reason}"),
                tag("li", "", f"{left:,} left"),
            ]
    if plan.outcome:
        events = int(plan.events(cohort.table).sum())
        parts.append(
            tag("li", "mm-analysed", f"Analysed: {events:,} with the outcome and {left - events:,} without")
        )
    return f'<ol class="mm-flow" aria-label="Patient flow">{"".join(parts)}</ol>'
