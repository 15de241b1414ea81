"""Objects with declared parameters, and the ways in which a user may name one."""

import copy
import difflib
import functools
import inspect
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self, get_type_hints

import pydantic
from pydantic.fields import FieldInfo
from pydantic_core import core_schema

from tdtlab.errors import InputError, quoted, some
from tdtlab.messages import warn
from tdtlab.registry import Registry, find_method
from tdtlab.settings.parameters import Options


class Configurable:
    """Has parameters: annotated class attributes made with `Parameter`. An instance holds their values."""

    _registry: ClassVar[Registry]

    def __init__(self, **parameters: Any) -> None:
        values = dict(self.options().checked(parameters))
        self._given = {name: values[name] for name in parameters}
        vars(self).update(copy.deepcopy(values))  # or all topics would fit one and the same model
        self.check_parameters()

    def check_parameters(self) -> None:
        """Raise a `SettingError` if values that are each allowed do not go together."""

    @classmethod
    @functools.cache
    def options(cls) -> type[Options]:
        """The model that validates this class's parameters, its own first and then the inherited ones."""
        kinds = get_type_hints(cls, include_extras=True)
        fields: dict[str, Any] = {}
        for name in dict.fromkeys(name for owner in cls.__mro__ for name in vars(owner)):
            nearest, *_ = values = [vars(owner)[name] for owner in cls.__mro__ if name in vars(owner)]
            field = next((copy.copy(value) for value in values if isinstance(value, FieldInfo)), None)
            if field and not hasattr(type(nearest), "__get__"):  # a property or a function replaces a parameter
                default = field.default if isinstance(nearest, FieldInfo) else nearest
                fields[name] = Annotated[kinds.get(name, type(field.default)), field], default
        return pydantic.create_model(cls.__name__, __base__=_ValidatedDefaults, **fields)

    @property
    def parameters(self) -> dict[str, Any]:
        """Every parameter's value, as plain data."""
        return self.options().checked(self._given).model_dump(mode="json", fallback=as_plain_data)

    def fresh(self, **changes: Any) -> Self:
        """A new instance that has seen nothing, with the same parameters but for `changes`."""
        return type(self)(**self._given | changes)

    def helpers(self) -> dict[str, type]:
        """The other plugins that this one uses, so that a change to their code is noticed too."""
        found: dict[str, type] = {}
        for part in parts_of(self, Configurable):
            found |= {repr(type(part)): type(part)} | part.helpers()
        return found

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self._given.items())})"

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> core_schema.CoreSchema:
        """Lets a parameter have a plugin as its type."""
        return core_schema.no_info_plain_validator_function(functools.partial(instance_of, cls))


class _ValidatedDefaults(Options):
    model_config = pydantic.ConfigDict(validate_default=True)


def class_and_settings[Plugin: Configurable](
    interface: type[Plugin], choice: Any
) -> tuple[type[Plugin], dict[str, Any]]:
    """What a name, a class or an instance stands for, or a mapping of `method` or `name` to one, and parameters."""
    if isinstance(choice, Mapping) and (key := "method" if "method" in choice else "name") in choice:
        kind, settings = class_and_settings(interface, choice[key])
        return kind, settings | {name: value for name, value in choice.items() if name != key}
    if isinstance(choice, interface):
        return type(choice), _settings_of(choice)
    kind = choice
    if isinstance(choice, str):
        kind = interface._registry[choice] if hasattr(interface, "_registry") else find_method(choice)
    if not (isinstance(kind, type) and issubclass(kind, interface)):
        raise InputError(f"found {quoted(choice)}, but expected a {interface.__name__}: a name, a class or an instance")
    _warn_of_misspellings(kind, vars(kind))
    return kind, {}


def _settings_of(plugin: Configurable) -> dict[str, Any]:
    """The parameters that an instance was made with, and those changed since, as in `tracker.threshold = 0.3`."""
    kind, names = type(plugin), plugin.options().model_fields
    arguments = inspect.signature(kind).parameters.values()
    if own := [each.name for each in arguments if each.name not in names and str(each)[0] != "*"]:
        raise InputError(
            f"{kind.__name__}.__init__ takes {some(own)}, which the copies that tdtlab runs would not get. Declare "
            f"each in the class, as in `{own[0]}: float = tdtlab.Parameter(1.0, 'What it does.')`"
        )
    _warn_of_misspellings(kind, vars(plugin))
    new = plugin.fresh()
    plain = {name: value for name in names if isinstance(value := getattr(plugin, name), str | int | float | None)}
    return plugin._given | {name: value for name, value in plain.items() if value != getattr(new, name)}


def _warn_of_misspellings(kind: type[Configurable], attributes: Mapping[str, Any]) -> None:
    """A value that is assigned to nearly a parameter's name would otherwise just do nothing."""
    names = kind.options().model_fields
    for name, value in attributes.items():
        is_candidate = name not in names and name[0] != "_" and isinstance(value, str | int | float)
        if is_candidate and (near := difflib.get_close_matches(name, names, n=1, cutoff=0.85)):
            warn(f"{kind.__name__} has no parameter {name!r}, so assigning it sets none. Did you mean {near[0]!r}?")


def instance_of[Plugin: Configurable](interface: type[Plugin], choice: Any) -> Plugin:
    """A new instance of what `class_and_settings` finds."""
    kind, settings = class_and_settings(interface, choice)
    return kind(**settings)


def parts_of[Plugin: Configurable](plugin: Configurable, interface: type[Plugin]) -> list[Plugin]:
    """The plugins of one kind among the values of a plugin's parameters, alone or in lists."""
    values = (getattr(plugin, name) for name in plugin.options().model_fields)
    listed = (each for value in values for each in (value if isinstance(value, list | tuple) else [value]))
    return [each for each in listed if isinstance(each, interface)]


def name_of(choice: Any) -> str:
    """The name to show and to store for a plugin that is given as a name, a class or an instance."""
    if isinstance(choice, str):
        return choice
    return choice._registry.name_of(choice if isinstance(choice, type) else type(choice))


def as_plain_data(value: Any) -> Any:
    """What stands in JSON or YAML for a value that they cannot hold."""
    if isinstance(value, Configurable):
        return {"name": name_of(value)} | value.parameters
    return (
        name_of(value) if isinstance(value, type) and issubclass(value, Configurable) else f"<{type(value).__name__}>"
    )


def has_plain_parameters(plugin: Configurable) -> bool:
    """Whether `parameters` says all there is to say, which it does not of a function or a fitted model."""
    objects: list[Any] = []
    plugin.options().checked(plugin._given).model_dump(mode="json", fallback=objects.append)
    return all(isinstance(each, Configurable) and has_plain_parameters(each) for each in objects)
