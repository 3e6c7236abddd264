"""The input that every analysis of a network takes."""

from typing import Annotated, TypeAlias

from workbench.analyses.inputs import Input
from workbench.models.networks.network import Network

GivenNetwork: TypeAlias = Annotated[Network, Input("Network", "The Bayesian network.")]
