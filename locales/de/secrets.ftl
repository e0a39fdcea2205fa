## Kinds of credential, by the slug of their name in src/entry/secrets.rs

secret-anthropic-key = Anthropic-Schlüssel
secret-atlassian-token = Atlassian-Token
secret-aws-access-key = AWS-Zugriffsschlüssel
secret-aws-secret-key = geheimer AWS-Schlüssel
secret-azure-key = Azure-Schlüssel
secret-digitalocean-token = DigitalOcean-Token
secret-discord-webhook = Discord-Webhook
secret-github-token = GitHub-Token
secret-gitlab-token = GitLab-Token
secret-google-api-key = Google-API-Schlüssel
secret-google-oauth-secret = Google-OAuth-Secret
secret-hugging-face-token = Hugging-Face-Token
secret-jwt = JWT
secret-model-provider-key = Schlüssel eines Modellanbieters
secret-munin-key = Munin-Schlüssel
secret-npm-token = npm-Token
secret-openai-key = OpenAI-Schlüssel
secret-password-in-a-url = Passwort in einer URL
secret-private-key = privater Schlüssel
secret-pypi-token = PyPI-Token
secret-sendgrid-key = SendGrid-Schlüssel
secret-slack-token = Slack-Token
secret-slack-webhook = Slack-Webhook
secret-stripe-key = Stripe-Schlüssel
secret-telegram-bot-token = Telegram-Bot-Token
secret-vault-token = Vault-Token
