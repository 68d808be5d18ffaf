"""Merges that change a ResourceSet of the Flux Operator."""

import json
from dataclasses import dataclass, field

from merge_changes import CLAIM
from merge_model import KUSTOMIZE, Data, Repository, manifest

OPERATOR = "fluxcd.controlplane.io"
NOT_PRUNED = {f"{OPERATOR}/prune": "disabled"}
NOT_RECONCILED = {f"{OPERATOR}/reconcile": "disabled"}


@dataclass
class Teams:
    """One commit. Each team has a claim, from the ResourceSet or as a plain manifest."""

    in_set: str = "ash elm"
    plain: str = ""
    on_claims: dict[str, str] = field(default_factory=dict)
    on_set: dict[str, str] = field(default_factory=dict)

    def repository(self, prefix: str) -> Repository:
        plain = [Data(CLAIM, team, "shop", "clusters/prod") for team in self.plain.split()]
        repository = Repository(prefix, data=plain)
        if self.in_set:
            claim = Data(CLAIM, "<< inputs.team >>", "shop", "", annotations=self.on_claims)
            head = manifest(
                f"{OPERATOR}/v1", "ResourceSet", repository.namespace("flux"), "teams", self.on_set
            )
            spec = {
                "inputs": [{"team": team} for team in self.in_set.split()],
                "resources": [repository.data_manifest(claim)],
            }
            repository.other_files["clusters/prod/set.yaml"] = json.dumps(head | {"spec": spec}, indent=1)
        return repository


def set_merges() -> dict[str, list[Repository]]:
    wrong_guard = {f"{KUSTOMIZE}/prune": "disabled"}
    histories = {
        "set-loses-input": [Teams(), Teams("ash")],
        "set-guarded": [Teams(), Teams(on_claims=NOT_PRUNED), Teams("ash", on_claims=NOT_PRUNED)],
        "set-guarded-late": [Teams(), Teams("ash", on_claims=NOT_PRUNED)],
        "set-wrong-guard": [Teams(on_claims=wrong_guard), Teams("ash", on_claims=wrong_guard)],
        "set-removed": [Teams(), Teams("")],
        "set-removed-guarded": [Teams(), Teams(on_claims=NOT_PRUNED), Teams("")],
        "set-paused-removed": [Teams(), Teams(on_set=NOT_RECONCILED), Teams("")],
        "set-object-disabled": [Teams(), Teams(on_claims=NOT_RECONCILED)],
        "set-to-kustomization": [Teams(), Teams("ash", plain="elm")],
        "set-from-kustomization": [Teams("ash", plain="elm"), Teams()],
    }
    return {name: [each.repository(name) for each in commits] for name, commits in histories.items()}
