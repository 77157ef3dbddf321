use upsweep_spec::func::ir::Function;

pub(crate) fn code(_function: &Function, name: &str) -> String {
    format!("struct {name};\n")
}
