# Values to make up, by kind. A slot, entity or question is of the first kind whose `named` pattern it matches.
# `shape` tells whether an example from the project's data is of this kind, and `written` finds values in such examples.
# `shown` finds values in the question, as in a list of the customer's bookings. "tomorrow" is said in the project's language.
- {named: 'mail|courriel|correo|بريد', shape: '@', written: '[\w.+-]+@[\w-]+(?:\.[\w-]+)+', values: [alex@example.com, sam@example.com]}
- {named: 'phone|tele[fp]|télé|mobile|handy|contact.?n|هاتف', shape: '\d{3}[ -]?\d{4}', written: '\+?\d[\d -]{8,}\d', values: ["2025550142", "+12025550143", "9876543210", 202-555-0142]}
- {named: 'zip|post.?code|postal|plz|pin.?code', shape: '\d{4}', values: ["10115", "94105", "560001"]}
- {named: 'credit.card.number|card.?(number|no\b)', shape: '(\d[ -]?){13}', values: ["4111111111111111", "5555555555554444"]}
- {named: 'birth|\bdob\b|geburt|naissance', shape: '\d[-/.]\d+[-/.]\d', values: ["1990-03-14", 14/03/1990, 03/14/1990, 14.03.1990]}
- {named: '\bdates?\b|datum|fecha|\bday\b|\bjour\b|check.?(in|out)\b|تاريخ|^time$', shape: '\d[-/.]\d+[-/.]\d|\b(jan|feb|mar|apr|may|ju[nl]|aug|sep|o[ck]t|nov|de[cz])\w* \d', values: ["2031-03-14", "2031-03-21", tomorrow, 14/03/2031, 03/21/2031, 14.03.2031, March 14 2031, "2024-03-14"]}
- {named: '\btime\b|zeit|heure|\bhora\b|وقت', shape: '\d(:\d\d| ?[ap]m\b)', values: ["14:30", 7 pm, "10:00"]}
- {named: 'money|price|budget|salary|income|cost|betrag|montant|ميزانية', shape: '\d', values: [$20, $30, "500", "5000"]}
- {named: '\bage\b|\balter\b|\bedad\b|how old', shape: '\d', values: ["34", "41"]}
- {named: '\byear\b|\bjahr\b', shape: '\d{4}', values: ["2021", "2031"]}
- {named: '(account|order|policy|ticket|customer|booking|claim|tracking|case|reference|member|invoice).?(number|no\b)|\bid\b|\bcode\b|\bpin\b|\botp\b', shape: '\d', written: '\b[A-Z]{0,4}-?\d{4,}\b', shown: '(?:\b(?:id|nr|no|ref\w*)\b\.?|#|n°) ?[:#]? ?([A-Z]{0,4}-?\d+)\b', values: ["123456", "1234", "1234567890", "1"]}
- {named: 'number|\bnum\b|amount|count\b|quantity|\bqty\b|how many|people|guests|nombre|anzahl|عدد|rating|\bsize\b', shape: '\d', values: ["2", "3", "25", "100"]}
- {named: '\burl\b|website', shape: '\.', values: ["https://example.com", "https://example.org"]}
- {named: distance, shape: '\d', values: [5 km, 8 km]}
- {named: duration, shape: '\d', values: [2 hours, 3 days, "3"]}
- {named: 'last.?name|surname|family.?name|nachname', values: [Morgan, Taylor]}
- {named: 'first.?name|vorname|pr[eé]nom', values: [Alex, Robin]}
- {named: 'name|\bnom\b|\bperson\b|\bper\b|اسم', values: [Alex Morgan, Robin Taylor, Morgan]}
- {named: 'city|town|stadt|ville|ciudad|location|destination|\bgpe\b|\bloc\b', values: [London, Berlin, Paris]}
- {named: 'country|\bland\b|\bpays\b', values: [France, Canada]}
- {named: '\bstate\b|province', values: [CA, NY, Texas]}
- {named: 'address|street|adresse|stra(ß|ss)e', values: [12 Garden Lane, 7 Mill Street]}
- {named: 'feedback|comment|remark|review', values: [It was quick and friendly, I had to wait too long]}
- {named: password, values: [Garden-Lane-42]}
- {named: '', shape: '^\D+$', values: [Garden Lane, The blue one next to the garden gate, "12345", "2"]}
