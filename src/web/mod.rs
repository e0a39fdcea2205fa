pub fn router(_munin: crate::Munin, _site: std::sync::Arc<crate::server::Site>) -> axum::Router {
    axum::Router::new()
}
