"""A small Flux repository, as a model that can be changed and then written out."""

import json
from dataclasses import dataclass, field

from common import Json

KUSTOMIZE = "kustomize.toolkit.fluxcd.io"
URL = "https://git.example.invalid/fleet"


@dataclass
class Data:
    kind: str  # PersistentVolumeClaim, Cluster, Ledger or StatefulSet
    name: str
    namespace: str
    home: str  # the folder of a Kustomization, or a chart
    size: int = 5
    storage_class: str = "block"
    annotations: dict[str, str] = field(default_factory=dict)
    replicas: int = 2
    claim_policy: dict[str, str] = field(default_factory=dict)


@dataclass
class Owner:
    name: str
    home: str  # where its own manifest is
    spec: Json = field(default_factory=dict)
    annotations: dict[str, str] = field(default_factory=dict)
    version: int = 1  # of a release's chart


@dataclass
class Repository:
    """Its namespaces and its CRD's group begin with `prefix`, so that many can share one cluster."""

    prefix: str
    kustomizations: dict[str, Owner] = field(default_factory=dict)  # by folder
    releases: dict[str, Owner] = field(default_factory=dict)  # by chart
    data: list[Data] = field(default_factory=list)
    namespaces: dict[str, dict[str, str]] = field(default_factory=lambda: {"shop": {}, "depot": {}})
    definition: dict[str, str] | None = field(default_factory=dict)  # the CRD's annotations
    colour: str = "blue"
    other_files: dict[str, str] = field(default_factory=dict)
    other_objects: dict[str, list[Json]] = field(default_factory=dict)  # by file

    def namespace(self, name: str) -> str:
        return f"{self.prefix}-{name}"

    def files(self) -> dict[str, str]:
        objects = {"clusters/prod/flux-system/gotk-sync.yaml": self.bootstrap()}
        for name, annotations in self.namespaces.items():
            namespace = manifest("v1", "Namespace", "", self.namespace(name), annotations)
            objects[f"clusters/prod/namespace-{name}.yaml"] = [namespace]
        if self.definition is not None:
            objects["clusters/prod/crd.yaml"] = [
                definition(f"{self.prefix}.example", "Ledger", self.definition)
            ]
        for folder, owner in self.kustomizations.items():
            objects[f"{owner.home}/ks-{folder.replace('/', '-')}.yaml"] = [self._kustomization(folder, owner)]
            objects[f"{folder}/settings.yaml"] = [self._settings(folder)]
        for chart, owner in self.releases.items():
            objects[f"{owner.home}/release-{chart.replace('/', '-')}.yaml"] = [self._release(chart, owner)]
            objects[f"{chart}/templates/settings.yaml"] = [self._settings(chart)]
            metadata = {"apiVersion": "v2", "name": chart.split("/")[-1], "version": f"1.0.{owner.version}"}
            objects[f"{chart}/Chart.yaml"] = [metadata]
        for data in self.data:
            folder = f"{data.home}/templates" if data.home.startswith("charts/") else data.home
            objects[f"{folder}/{data.name}.yaml"] = [self.data_manifest(data)]
        texts = {
            path: "".join(f"---\n{json.dumps(each, indent=1)}\n" for each in documents)
            for path, documents in (objects | self.other_objects).items()
        }
        return texts | self.other_files

    def bootstrap(self) -> list[Json]:
        source = manifest(
            "source.toolkit.fluxcd.io/v1", "GitRepository", self.namespace("flux"), "flux-system"
        )
        source["spec"] = {"interval": "10m", "url": f"{URL}/{self.prefix}", "ref": {"branch": "main"}}
        return [source, self._kustomization("clusters/prod", Owner("flux-system", ""))]

    def _source(self) -> Json:
        return {"kind": "GitRepository", "name": "flux-system", "namespace": self.namespace("flux")}

    def _kustomization(self, folder: str, owner: Owner) -> Json:
        spec = {"interval": "10m", "retryInterval": "3s", "path": f"./{folder}", "prune": True}
        head = manifest(
            f"{KUSTOMIZE}/v1", "Kustomization", self.namespace("flux"), owner.name, owner.annotations
        )
        return head | {"spec": spec | {"sourceRef": self._source()} | owner.spec}

    def _release(self, chart: str, owner: Owner) -> Json:
        head = manifest(
            "helm.toolkit.fluxcd.io/v2", "HelmRelease", self.namespace("flux"), owner.name, owner.annotations
        )
        spec: Json = {
            "interval": "10m",
            "chart": {"spec": {"chart": f"./{chart}", "sourceRef": self._source()}},
        }
        # Nothing runs pods here.
        for action in ("install", "upgrade", "uninstall"):
            spec[action] = {"disableWait": True} | owner.spec.get(action, {})
        return head | {"spec": owner.spec | spec}

    def _settings(self, folder: str) -> Json:
        name = folder.replace("/", "-")
        return manifest("v1", "ConfigMap", self.namespace("flux"), name) | {"data": {"colour": self.colour}}

    def data_manifest(self, data: Data) -> Json:
        size = f"{data.size}Gi"
        claim = {
            "accessModes": ["ReadWriteOnce"],
            "storageClassName": data.storage_class,
            "resources": {"requests": {"storage": size}},
        }
        labels = {"app": data.name}
        stateful_set = {
            "replicas": data.replicas,
            "podManagementPolicy": "Parallel",
            "persistentVolumeClaimRetentionPolicy": data.claim_policy,
            "selector": {"matchLabels": labels},
            "template": {
                "metadata": {"labels": labels},
                "spec": {"containers": [{"name": "app", "image": "none"}]},
            },
            "volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": claim}],
        }
        version, spec = {
            "PersistentVolumeClaim": ("v1", claim),
            "Cluster": ("postgresql.cnpg.io/v1", {"storage": {"size": size}}),
            "Ledger": (f"{self.prefix}.example/v1", {"storage": {"size": size}}),
            "StatefulSet": ("apps/v1", stateful_set),
        }[data.kind]
        return manifest(version, data.kind, self.namespace(data.namespace), data.name, data.annotations) | {
            "spec": spec
        }


def manifest(version: str, kind: str, namespace: str, name: str, annotations: Json | None = None) -> Json:
    metadata = {"name": name, "namespace": namespace, "annotations": annotations}
    return {
        "apiVersion": version,
        "kind": kind,
        "metadata": {key: value for key, value in metadata.items() if value},
    }


def definition(group: str, kind: str, annotations: Json | None = None) -> Json:
    plural = f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {
        "group": group,
        "scope": "Namespaced",
        "names": {"kind": kind, "plural": plural},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
    }
    return manifest(
        "apiextensions.k8s.io/v1", "CustomResourceDefinition", "", f"{plural}.{group}", annotations
    ) | {"spec": spec}
