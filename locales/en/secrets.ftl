## Kinds of credential, by the slug of their name in src/entry/secrets.rs

secret-anthropic-key = Anthropic key
secret-atlassian-token = Atlassian token
secret-aws-access-key = AWS access key
secret-aws-secret-key = AWS secret key
secret-azure-key = Azure key
secret-digitalocean-token = DigitalOcean token
secret-discord-webhook = Discord webhook
secret-github-token = GitHub token
secret-gitlab-token = GitLab token
secret-google-api-key = Google API key
secret-google-oauth-secret = Google OAuth secret
secret-hugging-face-token = Hugging Face token
secret-jwt = JWT
secret-model-provider-key = model provider key
secret-munin-key = Munin key
secret-npm-token = npm token
secret-openai-key = OpenAI key
secret-password-in-a-url = password in a URL
secret-private-key = private key
secret-pypi-token = PyPI token
secret-sendgrid-key = SendGrid key
secret-slack-token = Slack token
secret-slack-webhook = Slack webhook
secret-stripe-key = Stripe key
secret-telegram-bot-token = Telegram bot token
secret-vault-token = Vault token
