import re

import pytest

from commandset.spec.language_packs import PackTemplateSampler, list_pack_languages, read_language_pack
from commandset.spec.template_syntax import parse_template

PLACEHOLDERS = {
    "openers": set(),
    "closers": set(),
    "fillers": set(),
    "joiners": set(),
    "stops": set(),
    "stop_mentions": set(),
    "chatter": set(),
    "phrases": set(),
    "noise_sentences": set(),
    "noise_phrases": set(),
    "asides": {"command"},
    "corrections": {"wrong", "right"},
    "mentions": {"thing"},
    "stops_in_speech": {"stop"},
}


@pytest.mark.parametrize("language", list_pack_languages())
def test_pack_templates_parse_with_allowed_placeholders(language):
    pack, sampler = read_language_pack(language), PackTemplateSampler(language)
    command_placeholders = {"command", "rest", *pack["verb_forms"]}
    allowed = PLACEHOLDERS | dict.fromkeys(["requests", "negations", "reports"], command_placeholders)
    groups = [(pack[key], placeholders) for key, placeholders in allowed.items()]
    groups += [(topic["sentences"], set()) for topic in pack["topics"].values()]
    groups += [(kind["values"], set()) for kind in pack["value_kinds"].values()]
    for templates, placeholders in [*groups, (list(pack["rules"].values()), command_placeholders | {"stop"})]:
        for template in templates:
            parse_template(template.replace("$", "\\$"))
            assert set(re.findall(r"\$([a-z]+)", template)) <= placeholders, template
    for templates, _ in groups:
        assert any(sampler.sample_sentences(templates, 20, 0))
    assert {len(verb.split()) for verb in pack["verbs"]} == {len(pack["verb_forms"])}
