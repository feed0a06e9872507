//! What `cargo xtask demo` runs in the lab: `quiethand-demo linux|windows PICTURE`.

use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use quiethand_conformance::{Platform, Reply, Server};
use quiethand_demo::Errand;
use serde_json::{Value, json};

fn main() -> Result<()> {
    let args: Vec<_> = env::args().skip(1).collect();
    let (platform, picture) = match args.as_slice() {
        [platform, picture] if platform == "linux" => (Platform::Linux, picture),
        [platform, picture] if platform == "windows" => (Platform::Windows, picture),
        _ => bail!("run this through `cargo xtask demo`"),
    };
    let mut errand = Errand::new(platform)?;
    println!("The person's window has the focus and covers an editor. An MCP client calls quiethand:");
    let mut server = errand.product.serve(&[])?;
    call(&mut server, "look", errand.look())?;
    let reply = call(&mut server, "act", errand.act())?;

    let saved = errand.judge(&reply.text)?;
    println!("\nThe editor saved this file:\n{saved}");
    let top = json!({"show": "image", "marks": "all", "region": "0,0,420,110"});
    fs::write(picture, server.call("look", top)?.images.first().context("the reply has no image")?)?;
    println!("\nThe top of the covered window, as an agent sees it: {picture}");
    println!("The person's focus, front window, cursor and clipboard never changed.");
    Ok(())
}

fn call(server: &mut Server, tool: &str, arguments: Value) -> Result<Reply> {
    match arguments["steps"].as_array() {
        Some(steps) => println!("\n> {tool}{}", steps.iter().map(|step| format!("\n>   {step}")).collect::<String>()),
        None => println!("\n> {tool} {arguments}"),
    }
    let reply = server.call(tool, arguments)?;
    println!("{}\n({} ms)", reply.text.trim_end(), reply.took.as_millis());
    ensure!(!reply.is_error, "`{tool}` failed");
    Ok(reply)
}
