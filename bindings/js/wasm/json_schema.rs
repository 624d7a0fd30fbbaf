//! Prints the schema from which the package's types are generated.

fn main() {
    println!("{}", duetime::api::json_schema());
}
