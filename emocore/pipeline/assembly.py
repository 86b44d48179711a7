"""Choosing and building the components that a run needs, and no others."""

import pkgutil
from copy import copy
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from typing import Any

from emocore.core.catalog import Catalog
from emocore.core.components import Component, Explainer, Fusion, Modality, Provider
from emocore.core.measures import Measure, column_of
from emocore.errors import PluginError, UsageError
from emocore.hooks import Kind
from emocore.labels import EMOTIONS
from emocore.pipeline.contracts import blamed_on, check_measures
from emocore.pipeline.settings import Settings, merged, validated
from emocore.runtime.resources import Resources
from emocore.trained.folder import ARRAYS, FUSION, Model
from emocore.trained.heads import Learned, Retrained, TrainableFusion, WithValues

PEOPLE, SOUND = "people", "sound"
_INTERFACES = {"modality": Modality, "fusion": Fusion, "explainer": Explainer, "provider": Provider}


@dataclass(frozen=True)
class Assembly:
    providers: dict[str, Provider]  # in the order in which they run
    modalities: dict[str, Modality]
    fusion_name: str
    fusion: Fusion
    explainers: dict[str, Explainer]
    labels: tuple[str, ...]
    values: tuple[str, ...] = ()  # a trained model's ratings and tags

    @property
    def components(self) -> dict[str, Component]:
        return {**self.providers, **self.modalities, self.fusion_name: self.fusion, **self.explainers}

    @property
    def needs_sound(self) -> bool:
        return any(SOUND in provider.gives for provider in self.providers.values())

    @property
    def person_measures(self) -> list[Measure]:
        """What each person's own `values` hold."""
        return [*self.fusion.measures, *(one for explainer in self.explainers.values() for one in explainer.measures)]

    @property
    def measures(self) -> dict[str, Measure]:
        """Every measure of the run, by its column."""
        return {column_of(None, one.name): one for one in self.person_measures} | {
            column_of(name, one.name): one for name, modality in self.modalities.items() for one in modality.measures
        }


def assemble(settings: Settings, catalog: Catalog, resources: Resources) -> Assembly:
    preset = resources.store.registry.preset(settings.preset)
    model = Model.load(settings.model.expanduser()) if settings.model else None
    if model:
        resources.file(model.folder / ARRAYS)  # so that results record its hash
        settings = _with_defaults_of(model, settings)
    builder = _Builder(settings, preset.options, catalog, resources, model)
    modalities = {name: builder.build(name, "modality") for name in settings.modalities or preset.modalities}
    builder.provide((PEOPLE,), "the pipeline")
    for name, modality in modalities.items():
        builder.provide(modality.needs, name)
    explainers = {}
    for name in preset.explainers if settings.explainers is None else settings.explainers:
        # Naming the modalities must not pull in a large model for an explainer that nobody asked for.
        unasked = settings.modalities is not None and settings.explainers is None
        if not unasked or set(catalog.load(name, "explainer").needs) <= builder.giver.keys():
            explainers[name] = builder.build(name, "explainer")
            builder.provide(explainers[name].needs, name)
    fusion = settings.fusion or preset.fusion
    assembly = Assembly(builder.ordered(), modalities, fusion, builder.build(fusion, "fusion"), explainers, EMOTIONS)
    return _with_model(assembly, model)


def built(kind: type[Component], options: Any, resources: Resources) -> Component:
    """The component, or the architecture of a modality that its options name."""
    if issubclass(kind, Modality) and (chosen := kind.architectures.get(getattr(options, "architecture", ""))):
        return pkgutil.resolve_name(chosen)(options, resources)
    return kind(options, resources)


def _with_model(assembly: Assembly, model: Model | None) -> Assembly:
    """Put a model's heads on the modalities, and hand a learned fusion its weights."""
    learned, fusion = None, assembly.fusion
    if model:
        model.check(assembly.components)
        space, trained = model.description.space, tuple(model.description.modalities)
        modalities = {
            name: Retrained(name, one, space, model.arrays(name)) if name in trained else one
            for name, one in assembly.modalities.items()
        }
        assembly = replace(assembly, modalities=modalities, labels=space.labels or EMOTIONS, values=space.values)
        if space.values:
            assembly = replace(assembly, fusion=WithValues(fusion, space))
        if assembly.fusion_name == model.description.fusion:
            learned = Learned(space, trained, model.arrays(FUSION))
    if isinstance(fusion, TrainableFusion):
        with blamed_on(assembly.fusion_name):
            fusion.prepare(learned, {**assembly.providers, **assembly.modalities})
    if model:  # only now has a learned fusion asked for its weights
        model.check_used(assembly.components)
    return assembly


def _with_defaults_of(model: Model, settings: Settings) -> Settings:
    own = model.description
    if settings.modalities and own.modalities and not set(settings.modalities) & set(own.modalities):
        raise UsageError(f"{model.folder} was trained on {', '.join(own.modalities)}. Name that among the modalities.")
    defaults = {
        "modalities": settings.modalities or own.modalities or None,
        "fusion": settings.fusion or own.fusion,
        "providers": own.providers + settings.providers,
        "options": merged(own.options, settings.options),
    }
    return settings.model_copy(update=defaults)


class _OwnDigests(dict[str, str]):
    """The weights that one component asked for, which also reach the pipeline's list."""

    def __init__(self, shared: dict[str, str]) -> None:
        self._shared = shared

    def __setitem__(self, weights: str, digest: str) -> None:
        super().__setitem__(weights, digest)
        self._shared[weights] = digest


class _Builder:
    def __init__(
        self,
        settings: Settings,
        preset_options: dict[str, dict[str, Any]],
        catalog: Catalog,
        resources: Resources,
        model: Model | None,
    ) -> None:
        self._catalog, self._resources = catalog, resources
        self._store = resources.store.preferring(model.backbones if model else {})
        self._options = merged(preset_options, settings.options)
        self._origins = model.description.origins if model else {}
        for name in settings.options:  # also those that this run leaves out, so that a typo never passes
            validated(catalog.load(name).Options, self._options[name], name)
        self._chosen = {cue: name for name in settings.providers for cue in catalog.load(name, "provider").gives}
        self._providers: dict[str, Provider] = {}
        self.giver: dict[str, str] = {}

    def build(self, name: str, kind: Kind) -> Any:
        component = self._catalog.load(name, kind)
        if not (isinstance(component, type) and issubclass(component, _INTERFACES[kind])):
            raise PluginError(f"Plugin '{name}' must be a subclass of emocore.plugin.{_INTERFACES[kind].__name__}.")
        former = component.former.get(self._origins[name].revision, {}) if name in self._origins else {}
        options = validated(component.Options, {**former, **self._options.get(name, {})}, name)
        resources = copy(self._resources)  # it shares the networks and threads
        resources.store, resources.digests = self._store, _OwnDigests(self._resources.digests)
        with blamed_on(name):
            made = built(component, options, resources)
        check_measures(name, getattr(made, "measures", ()))
        return made

    def provide(self, cues: tuple[str, ...], asker: str) -> None:
        for cue in cues:
            if cue in self.giver:
                continue
            name = self._chosen.get(cue, cue)
            if name not in self._catalog.names("provider"):
                raise PluginError(f"'{asker}' needs the cue '{cue}', and no provider of that name is installed.")
            self.giver[cue] = name
            if name not in self._providers:
                self._providers[name] = self.build(name, "provider")
                self.provide(self._providers[name].needs, name)
            if cue not in self._providers[name].gives:
                raise PluginError(f"Provider '{name}' does not list '{cue}' in `gives`.")

    def ordered(self) -> dict[str, Provider]:
        before = {
            name: [
                self.giver[cue]
                for cue in (*provider.needs, *provider.uses, *([PEOPLE] if provider.per == "row" else []))
                if cue in self.giver
            ]
            for name, provider in self._providers.items()
        }
        try:
            order = list(TopologicalSorter(before).static_order())
        except CycleError as error:
            raise PluginError(f"These providers need each other: {' -> '.join(error.args[1])}.") from error
        # The people come as early as they can, since a session runs the rest in its second half.
        early = {self.giver[PEOPLE]}
        for name in reversed(order):
            early.update(before[name] if name in early else ())
        return {name: self._providers[name] for name in sorted(order, key=lambda name: name not in early)}
