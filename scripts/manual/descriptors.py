"""A Griffe extension that shows members in the API reference as their users see them."""

import griffe


class AsUsed(griffe.Extension):
    def on_class_members(self, *, cls, **_):
        for name, member in list(cls.members.items()):
            if member.is_alias:
                continue
            if member.is_attribute and "class-attribute" not in member.labels:
                member.value = None  # an expression in the constructor, and not a default
            if not member.is_function:
                continue
            decorators = {each.callable_path.rpartition(".")[2] for each in member.decorators}
            if "replaceable" in decorators:
                attribute = griffe.Attribute(
                    name,
                    lineno=member.lineno,
                    annotation=member.returns,
                    docstring=member.docstring,
                )
                attribute.labels.add("property")
                cls.set_member(name, attribute)
            if "_OfRobot" in decorators:  # which supplies the first argument
                member.parameters = griffe.Parameters(*list(member.parameters)[1:])
