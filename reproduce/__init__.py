"""The workflows behind the `bdt` command. The command is public; these modules are not."""
