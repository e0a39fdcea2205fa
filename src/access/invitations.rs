pub async fn offer_setup(_munin: &crate::Munin) -> crate::Result<Option<super::token::Token>> {
    Ok(None)
}
