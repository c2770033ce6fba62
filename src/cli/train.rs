use super::client::Client;
#[derive(clap::Args)]
pub struct Train {}
impl Train {
    pub fn run(self, _: &Client) -> anyhow::Result<()> {
        Ok(())
    }
}
