"""The validity report as JSON."""

import json
from dataclasses import fields
from typing import Any

from rotstift.messages import Message
from rotstift.report.page import translate
from rotstift.report.validity.figures.breakdowns import Groups
from rotstift.report.validity.figures.metrics import Figures
from rotstift.report.validity.figures.results import ValidityFigures


def to_json(validity: ValidityFigures, language: str) -> str:
    def plain(value: Any) -> object:
        if isinstance(value, Figures):
            return value.plain(language)
        if isinstance(value, Message):
            return value.text(language)
        return {field.name: getattr(value, field.name) for field in fields(value)}  # any other dataclass

    groups = validity.groups
    document = validity.agreement.plain(language) | {
        "source": validity.source,
        "counts": validity.counts,
        "notes": validity.notes,
        "scales": [
            {
                "grades": one.scale.grades,
                "agreement": one.overall,
                "distributions": one.distributions,
                "scores": one.scores,
                "confusion": one.confusion,
            }
            for one in validity.scales
        ],
        "raters": validity.raters,
        "items": [
            item.plain(language) | {analysis.test.name: analysis.items[number] for analysis in validity.analyses}
            for number, item in enumerate(validity.items)
        ],
        "test": {analysis.test.name: analysis.test for analysis in validity.analyses}
        | {"totals": validity.totals.figures},
        "groups": groups.groups if isinstance(groups, Groups) else None,
        "explained_by_group": groups.explained if isinstance(groups, Groups) else None,
        "deviations": validity.deviations,
        "methods": {
            "paragraph": validity.methods.paragraph(language),
            "settings": {translate(name, language): value for name, value in validity.methods.settings},
            "versions": dict(validity.methods.versions),
            "references": validity.methods.references,
        },
    }
    return json.dumps(document, default=plain, allow_nan=False, indent=2)
