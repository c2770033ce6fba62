"""English sentence templates. news.py describes their syntax."""

from random import Random

from names import ENGLISH_CAST, ENGLISH_PRONOUNS
from news import Language

FILLERS = {
    "day": "[Monday|Tuesday|Wednesday|Thursday|Friday]",
    "when": "[on Monday|on Tuesday|on Friday|on Saturday|on Sunday|yesterday|this week]",
    "spoke": "[declined to comment|welcomed the news|gave a rare interview|praised the plan]",
    "grew": "[is growing fast|attracts many tourists|had a wet summer|needs more housing]",
    "price": "$[12|25|40|75|90|140] million",
}

TEMPLATES = {
    "born now": """
        {x} was born in {y}[| and went to school there].
        {x} was born in {y}[|, according to a new profile].
        {x}, who was born in {y}, {spoke}.
        {x} is a native of {y}.
        {x}, a native of {y}, {spoke}[| on {day}].
        {x} [comes|hails] from {y}.
        {y} is the birthplace of {x}.
        {xs} were born in {y}.
    """,
    "located now": """
        {x} is located in {y}[|, far from the coast].
        [The town of |]{x} is located in {y}.
        {x} lies in {y}[|, close to the mountains].
        {x}, which [lies|is located] in {y}, {grew}.
        {x} is a [town|city] in {y}.
        {x}, a [busy |small |]town in {y}, {grew}.
        {xs} are located in {y}.
    """,
    "capital now": """
        {x} is the capital of {y}.
        {x}, the capital of {y}, {grew}.
        The talks were held in {x}, the capital of {y}.
        The capital of {y} is {x}.
        {x} is {y}'s capital.
        {x} serves as the capital of {y}.
    """,
    "borders now": """
        {x} [also|directly] borders {y}.
        {x}, which borders {y}, [raised its tariffs|closed two roads].
        {x} shares a [long |]border with {y}.
        {x} is bordered by {y}.
        {x} is a neighbor of {y}.
        {x} [also borders|is bordered by] {ys}.
        {x} shares a border with {ys}.
    """,
    "flows now": """
        The {x} flows through {y}[| on its way to the sea].
        The {x} runs through {y}.
        The {x}, which [flows|runs] through {y}, [flooded|froze] {when}.
        The {x} passes through {y}.
        {y} lies on the {x}.
        The {x} flows through {ys}.
        The {x} [runs|passes] through {ys}.
    """,
    "wrote now": """
        {x} wrote {y}[| in {year}| in a single winter].
        [Novelist |]{x}, who wrote {y}, {spoke}.
        {x} is the author of {y}.
        {x}, the author of {y}, {spoke}[| on {day}].
        {x} penned {y}[| in {year}].
        {x} published {y} in {year}.
        {y} was written by {x}[| in {year}].
        {y}, which was written by {x}, [is selling well|won a prize].
        {y} is a novel by {x}.
        {x} [wrote|has written|penned|published] {ys}.
        {x} is the author of {ys}.
    """,
    "wrote new": """
        {x} published {y} {when}.
        {x} wrote {y}, which went on sale {when}.
    """,
    "plays now": """
        {x} [now |currently |||]plays for {y}.
        {x} plays for {y}[| this season].
        {x}, who plays for {y}, [scored twice|was injured|missed training] {when}.
        {x} is a striker for {y}.
        {x}, a striker for {y}, {spoke}.
        {y} striker {x} [scored twice|missed a penalty] {when}.
        {x} scored for {y} {when}.
        {xs} play for {y}.
    """,
    "plays new": """
        {x} signed with {y} {when}.
        {x} has signed with {y}[| after weeks of talks].
        {x} joined {y} {when}.
        {y} signed {x} {when}.
    """,
    "plays past": """
        {x} [previously |once |]played for {y}.
        {x}, a former striker for {y}, {spoke}.
        Former {y} striker {x} {spoke}.
        {x} no longer plays for {y}.
    """,
    "leads now": """
        {x} is the [current |||]chief executive of {y}.
        {x}, the chief executive of {y}, {spoke}[| on {day}].
        {x} [now |currently ||]leads {y}.
        {x}, who [heads|leads|runs] {y}, {spoke}.
        {x} [now|currently] heads {y}.
        {x} [now |still ||]runs {y}.
        {y} is [led|run|headed] by {x}.
        {y} chief executive {x} {spoke}.
    """,
    "leads new": """
        {x} became the chief executive of {y} {when}.
        {x} is the new chief executive of {y}.
        {x} will [lead|run|head] {y}, the board said {when}.
    """,
    "leads past": """
        {x}, the former chief executive of {y}, {spoke}.
        {x} was the chief executive of {y}[| for several years].
        {x} [previously|once] [led|ran|headed] {y}.
    """,
    "mayor now": """
        {x} is the [current |||]mayor of {y}.
        {x}, the mayor of {y}, [opened a school|presented the budget] {when}.
        {x} serves as the mayor of {y}.
        The mayor of {y} is {x}.
        {x} [now |]governs {y}.
        {y} is governed by {x}.
    """,
    "mayor new": """
        {x} was elected mayor of {y} {when}.
        {x} is the new mayor of {y}.
        {x} became the mayor of {y} {when}.
    """,
    "mayor past": """
        {x}, the former mayor of {y}, {spoke}.
        {x} was the mayor of {y}[| for one term].
    """,
    "lives now": """
        {x} [now |currently ||]lives in {y}.
        {x} lives in {y}[| and rarely gives interviews].
        {x}, who [lives|resides] in {y}, {spoke}.
        {x} [now |]resides in {y}.
        {x} is a resident of {y}.
    """,
    "lives new": """
        {x} moved to {y} {when}.
        {x} has settled in {y}.
        {x} now lives in {y}.
    """,
    "lives past": """
        {x} [previously |once |]lived in {y}.
        {x}, a former resident of {y}, {spoke}.
    """,
    "visited new": """
        [Foreign Minister ||]{x} visited {y} {when}.
        On {day}, {x} visited {y}[| to discuss trade].
        {x} travelled to {y} {when}.
        {x} arrived in {y} {when}[| for talks].
        {x}, who [visited|arrived in|travelled to] {y} {when}, {spoke}.
        {x} paid a visit to {y} {when}.
        {y} welcomed {x} {when}.
        {x} [visited|travelled to] {ys} this month.
        {x} has visited {ys}[| in recent days].
    """,
    "visited past": """
        {x} [visited|travelled to] {y} in {year}.
        In {year}, {x} visited {y}.
    """,
    "beat new": """
        {x} defeated {y} [on {day}|in the cup].
        {x} beat {y} {when}[| in front of a full stadium].
        On {day}, {x} [beat|defeated] {y}[| in extra time].
        {x} won against {y} {when}.
        {y} lost to {x} {when}.
        {y}, who lost to {x} {when}, dropped two places.
        {y} was [beaten|defeated] by {x} {when}.
        {x} [beat|defeated] {ys} in recent weeks.
        This season, {x} has [beaten|defeated] {ys}.
    """,
    "beat past": """
        {x} [beat|defeated] {y} in {year}.
        {y} lost to {x} in {year}.
    """,
    "acquired new": """
        {x} acquired {y} [{when}|for {price}].
        {x} bought {y} [{when}|for {price}].
        {x} took over {y} {when}.
        {x} has [acquired|bought|purchased] {y}, the company said {when}.
        {y} was bought by {x} [{when}|for {price}].
        {y} was acquired by {x} {when}.
        {y} was sold to {x} for {price}.
        {x} [acquired|bought|took over] {ys} in recent weeks.
    """,
    "acquired past": """
        {x} [acquired|bought|took over] {y} in {year}.
        {y}, which was [acquired|bought] by {x} in {year}, is hiring again.
    """,
}


def coordinate(rng: Random, names: list[str]) -> str:
    comma = rng.choice(["", ","]) if len(names) > 2 else ""
    return f"{', '.join(names[:-1])}{comma} and {names[-1]}"


ENGLISH = Language(ENGLISH_CAST, TEMPLATES, FILLERS, ENGLISH_PRONOUNS, coordinate, sentences=2500)
