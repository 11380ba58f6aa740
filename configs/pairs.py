"""Names and values as users type them: NAME=VALUE."""

from resources.messages import UserError, _


def pairs(texts: list[str] | None, flag: str) -> dict[str, str]:
    result = {}
    for text in texts or []:
        key, equals, value = text.partition("=")
        if not (equals and key.strip()):
            raise UserError(
                _('{flag} takes NAME=VALUE, not "{text}".').format(flag=flag, text=text)
            )
        result[key.strip()] = value.strip()
    return result
