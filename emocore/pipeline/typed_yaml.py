"""YAML that a user typed: whatever is wrong with it gets one line, and soon."""

from typing import Any

import yaml

from emocore.errors import UsageError

_MOST_CHARACTERS = 100_000
_MOST_VALUES = 10_000  # with each alias spelt out
_MOST_LEVELS = 32
_TOO_DEEP = f"it is nested over the limit of {_MOST_LEVELS} levels"


class _Loader(yaml.SafeLoader):
    def fetch_flow_collection_start(self, TokenClass: Any) -> None:
        if self.flow_level > _MOST_LEVELS:  # the scanner's work grows with the square of the depth
            raise yaml.MarkedYAMLError(problem=_TOO_DEEP)
        super().fetch_flow_collection_start(TokenClass)

    def construct_document(self, node: yaml.Node) -> Any:
        _check_size(node)
        return super().construct_document(node)

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep=True)
        except ValueError, LookupError, TypeError:
            problem = f"this is no valid {node.tag.rpartition(':')[2]}. If it is text, put it in quotes"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark) from None

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        # YAML would keep the last of two equal keys and drop the other without a word.
        seen = set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"'{key.value}' is set twice", problem_mark=key.start_mark)
            seen.add(key.value)
        return super().construct_mapping(node, deep)


# No setting is a date, but a folder may be named like one.
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


def _check_size(root: yaml.Node) -> None:
    level, values = [root], 0
    for _ in range(_MOST_LEVELS):
        below: list[yaml.Node] = []
        for node in level:
            if isinstance(node, yaml.MappingNode):
                below += [part for pair in node.value for part in pair]
            elif isinstance(node, yaml.SequenceNode):
                below += node.value
            if values + len(below) > _MOST_VALUES:
                raise yaml.MarkedYAMLError(problem=f"with its aliases, it is over the limit of {_MOST_VALUES:,} values")
        level, values = below, values + len(below)
    if level:
        raise yaml.MarkedYAMLError(problem=_TOO_DEEP)


def parsed(text: str, origin: str) -> Any:
    if len(text) > _MOST_CHARACTERS:
        raise UsageError(f"{origin}: it is over the limit of {_MOST_CHARACTERS:,} characters. Is it the right file?")
    try:
        return yaml.load(text, _Loader)
    except RecursionError:
        raise UsageError(f"{origin}: {_TOO_DEEP}.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UsageError(f"{origin}{line}: {error.problem}.") from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:  # the last two from an escape such as \UFFFFFFFF
        raise UsageError(f"{origin} is not YAML: {str(error).splitlines()[0]}.") from None
