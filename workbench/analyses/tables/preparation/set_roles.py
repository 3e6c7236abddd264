"""The step that holds the choices of roles for a summary, whose rows and columns are not those of the file."""

from workbench.analyses.settings import option
from workbench.analyses.tables.preparation.operation import Operation, Outcome
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.roles.role import Role
from workbench.models.tables.roles.settling import with_changed_roles


class SetRoles(Operation):
    title = "Set roles"
    choices: tuple[Role, ...] = option((), "Roles", "The roles that were chosen or declined.", in_form=False)

    def summary(self) -> str:
        return "Set roles"

    def apply(self, table: Dataset, other: Dataset) -> Outcome:
        return Outcome(with_changed_roles(table, {role.topic: role for role in self.choices}))
