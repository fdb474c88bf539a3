<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>{id}</id>
  <metadata_license>CC0-1.0</metadata_license>
  <name>Ustav</name>
  <summary>An AI agent that follows your rules</summary>
  <summary xml:lang="ru">ИИ-помощник, который соблюдает ваши правила</summary>
  <description>
    <p>Open a folder, set rules by mouse, and chat with an agent that reads and changes your files. Under each answer, a receipt lists the rules that the model got.</p>
    <p xml:lang="ru">Откройте папку, задайте правила мышью и поручите помощнику читать и менять ваши файлы. Под каждым ответом видно, какие правила он получил.</p>
  </description>
  <launchable type="desktop-id">ustav.desktop</launchable>
  <provides><binary>ustav</binary></provides>
  <content_rating type="oars-1.1"/>
  <releases><release version="{version}" date="{date}"/></releases>
</component>
