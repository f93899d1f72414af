add_named_passes(Codegen)
