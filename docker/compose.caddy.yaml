# Munin behind Caddy, which gets the TLS certificate. The name must lead to this machine:
#   MUNIN_DOMAIN=munin.example.org docker compose -f docker/compose.caddy.yaml up -d
name: munin

services:
  munin:
    extends:
      file: compose.yaml
      service: munin
    environment:
      MUNIN_PUBLIC_URL: https://${MUNIN_DOMAIN:?set it to the name under which Munin is reached}
      # Caddy alone. The port on 127.0.0.1 is reached through the network's gateway.
      MUNIN_TRUSTED_PROXY: 172.30.84.2

  caddy:
    image: caddy:2
    restart: unless-stopped
    depends_on:
      - munin
    ports:
      - 80:80
      - 443:443
      - 443:443/udp
    environment:
      MUNIN_DOMAIN: ${MUNIN_DOMAIN}
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    networks:
      default:
        ipv4_address: 172.30.84.2
    cap_drop:
      - ALL
    cap_add:
      - NET_BIND_SERVICE
    security_opt:
      - no-new-privileges:true

networks:
  default:
    ipam:
      config:
        # Other containers get the upper half, so none can take Caddy's address.
        - subnet: 172.30.84.0/24
          ip_range: 172.30.84.128/25
          gateway: 172.30.84.1

volumes:
  data:
  backups:
  certificates:
